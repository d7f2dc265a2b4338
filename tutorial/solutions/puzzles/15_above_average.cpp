#include "../../puzzle.hpp"

Data<Batch, Time> above_average(const Data<Batch, Time>& x) { return boolean_mask<Time>(x, x > mean<Time>(x)); }

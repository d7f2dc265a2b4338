// Zeroing the other entries keeps their places.
#include "../../puzzle.hpp"

Data<Batch, Time> above_average(const Data<Batch, Time>& x) { return where(x > mean<Time>(x), x, 0); }

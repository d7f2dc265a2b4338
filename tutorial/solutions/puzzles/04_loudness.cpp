#include "../../puzzle.hpp"

Data<Batch> loudness(const Data<Batch, Time>& x) { return sqrt(mean<Time>(x * x)); }

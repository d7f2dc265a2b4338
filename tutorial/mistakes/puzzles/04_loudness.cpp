// size<Time> is the padded size, and not each sequence's length.
#include "../../puzzle.hpp"

Data<Batch> loudness(const Data<Batch, Time>& x) { return sqrt(sum<Time>(x * x) / size<Time>(x)); }

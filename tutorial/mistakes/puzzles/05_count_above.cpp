// Zeros in the padding are not neutral: they exceed a negative limit.
#include "../../puzzle.hpp"

Data<Batch> count_above(const Data<Batch, Time>& x, const Data<Batch>& limit) {
  return sum<Time>(cast<float>(fill_padding(x, 0) > limit));
}

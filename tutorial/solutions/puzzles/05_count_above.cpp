#include "../../puzzle.hpp"

Data<Batch> count_above(const Data<Batch, Time>& x, const Data<Batch>& limit) {
  return sum<Time>(cast<float>(x > limit));
}

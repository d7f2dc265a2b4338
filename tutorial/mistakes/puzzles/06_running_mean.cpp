// This divides by the whole length, and not by the count so far.
#include "../../puzzle.hpp"

Data<Batch, Time> running_mean(const Data<Batch, Time>& x) {
  return cumsum<Time>(x) / cast<float>(lengths_tensor<Time>(x));
}

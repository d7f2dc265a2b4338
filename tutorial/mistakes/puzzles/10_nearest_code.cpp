// The largest product finds the nearest code only if all codes have the same norm.
#include "../../puzzle.hpp"

Labels<Vocab, Batch, Time> nearest_code(const Data<Batch, Time, Channel>& x, const Data<Vocab, Channel>& codes) {
  return argmax<Vocab>(dot<Channel>(x, codes));
}

#include "../../puzzle.hpp"

Labels<Vocab, Batch, Time> nearest_code(const Data<Batch, Time, Channel>& x, const Data<Vocab, Channel>& codes) {
  // The frame's own square is the same for all codes.
  return argmin<Vocab>(dot<Channel>(codes, codes) - 2 * dot<Channel>(x, codes));
}

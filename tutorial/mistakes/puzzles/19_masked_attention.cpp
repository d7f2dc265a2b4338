// A mask along Time hides queries. It is the keys that must be hidden.
#include "../../puzzle.hpp"

Data<Batch, Time, Depth> masked_attention(const Data<Batch, Time, Depth>& x, const Flags<Batch, Time>& visible) {
  const auto keys = rename<Time, Key>(x);
  return attention<Key, Depth>(x, keys, keys, causal<Time>, mask(visible));
}

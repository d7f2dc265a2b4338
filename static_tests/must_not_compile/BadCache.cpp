// The cache has no axis to grow along.
// shows: Depth
#include <axial/nn.hpp>

#include "axes.hpp"

void example() {
#ifndef FIXED
  const nn::KvCache<float, Host, Batch, Heads, Depth> cache;  // mistake
#else
  const nn::KvCache<float, Host, Batch, Time, Heads, Depth> cache;
#endif
}

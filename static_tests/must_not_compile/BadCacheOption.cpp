// A cache needs no `causal`.
// shows: Causal
#include <axial/nn.hpp>

#include "axes.hpp"

void example(const nn::KvCache<float, Host, Batch, Time, Depth>& cache, const Data<Batch, Time, Depth>& q) {
#ifndef FIXED
  cache.attend<Depth>(q, causal<Time>);  // mistake
#else
  cache.attend<Depth>(q);
#endif
}

// A bias for the keys, along the axis of the queries.
// shows: Prime Time
#include <axial/nn.hpp>

#include "axes.hpp"

void example(const nn::KvCache<float, Host, Batch, Time, Depth>& cache, const Data<Batch, Time, Depth>& q,
             const Data<Batch, Time>& added) {
#ifndef FIXED
  cache.attend<Depth>(q, bias(added));  // mistake
#else
  cache.attend<Depth>(q, bias(rename<Time, Prime<Time>>(added)));
#endif
}

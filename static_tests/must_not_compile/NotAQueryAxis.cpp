// Causality is about the queries.
// shows: Prime Depth
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Heads, Depth>& q, const Data<Batch, Prime<Time>, Heads, Depth>& k) {
#ifndef FIXED
  attention<Prime<Time>, Depth>(q, k, k, causal<Prime<Time>>);  // mistake
#else
  attention<Prime<Time>, Depth>(q, k, k, causal<Time>);
#endif
}

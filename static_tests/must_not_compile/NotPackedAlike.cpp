// Only a packed axis holds several sequences.
// shows: Prime Depth
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Heads, Depth>& q, const Data<Batch, Prime<Time>, Heads, Depth>& k) {
#ifndef FIXED
  attention<Prime<Time>, Depth>(q, k, k, within_sequences);  // mistake
#else
  attention<Prime<Time>, Depth>(q, k, k);
#endif
}

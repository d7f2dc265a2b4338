// A window needs to know where each query stands.
// shows: Depth
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Time, Depth>& q, const Data<Target, Depth>& k) {
#ifndef FIXED
  attention<Target, Depth>(q, k, k, sliding_window(4));  // mistake
#else
  attention<Target, Depth>(q, k, k, causal<Time>, sliding_window(4));
#endif
}

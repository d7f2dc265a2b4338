// The heads were never split.
// shows: Depth Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& q, const Data<Batch, Target, Hidden>& k) {
#ifndef FIXED
  attention<Target, Depth>(q, k, k);  // mistake
#else
  const auto keys = split<Hidden, Heads, Depth>(k);
  attention<Target, Depth>(split<Hidden, Heads, Depth>(q), keys, keys);
#endif
}

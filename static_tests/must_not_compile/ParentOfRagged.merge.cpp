// Merging with a parent would keep the padding; packing drops it.
// shows: Batch Time
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  merge<Time, Batch>(x);  // mistake
#else
  copy_time_flattened(x);
#endif
}

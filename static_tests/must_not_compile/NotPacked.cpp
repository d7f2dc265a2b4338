// Only what was packed can be unpacked.
// shows: Batch Time
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  copy_time_unflattened(x);  // mistake
#else
  copy_time_unflattened(copy_time_flattened(x));
#endif
}

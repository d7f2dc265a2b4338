// A packed batch has no time axis of its own.
// shows: Packed Time
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  mean<Time>(copy_time_flattened(x));  // mistake
#else
  mean<Time>(copy_time_unflattened(copy_time_flattened(x)));
#endif
}

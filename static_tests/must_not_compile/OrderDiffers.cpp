// Nothing converts between axis orders implicitly.
// shows: Batch Time Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  const Data<Time, Batch, Hidden> y = relu(x);  // mistake
#else
  const Data<Time, Batch, Hidden> y = copy_as_time_major(relu(x));
#endif
}

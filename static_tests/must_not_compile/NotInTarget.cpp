// No axis is dropped on the way to a target.
// shows: Hidden Batch Time
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, const Data<Time, Batch>& target) {
#ifndef FIXED
  copy_compatible_to(x, target);  // mistake
#else
  copy_compatible_to(mean<Hidden>(x), target);
#endif
}

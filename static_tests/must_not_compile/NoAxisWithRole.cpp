// A shortcut finds its axis by role.
// shows: TimeRole Target
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Target>& x) {
#ifndef FIXED
  copy_as_time_major(x);  // mistake
#else
  copy_move_axis<Target, 0>(x);
#endif
}

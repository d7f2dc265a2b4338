// Positions do not wrap around.
// shows: 3 Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  copy_move_axis<Time, 3>(x);  // mistake
#else
  copy_move_axis<Time, -1>(x);
#endif
}

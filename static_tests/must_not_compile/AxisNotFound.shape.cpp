// A bare shape gives one message too.
// shows: Heads Batch Time
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Shape<Batch, Time>& shape) {
#ifndef FIXED
  const Shape<Time, Batch> moved = shape.copy_move_axis<Heads, 0>();  // mistake
#else
  const Shape<Time, Batch> moved = shape.copy_move_axis<Time, 0>();
#endif
  zeros(moved);
}

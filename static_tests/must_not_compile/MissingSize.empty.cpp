// A run-time size has no default.
// shows: Batch
#include <axial/axial.hpp>

#include "axes.hpp"

void example() {
#ifndef FIXED
  zeros(Shape<Batch, Hidden>{});  // mistake
#else
  zeros(Shape<Batch, Hidden>{Size<Batch>{2}});
#endif
}

// Sizes are named, not listed in order.
// shows: int Batch Time
#include <axial/axial.hpp>

#include "axes.hpp"

void example() {
#ifndef FIXED
  zeros(Shape<Batch, Time>{2, 5});  // mistake
#else
  zeros(Shape<Batch, Time>{Size<Batch>{2}, Size<Time>{5}});
#endif
}

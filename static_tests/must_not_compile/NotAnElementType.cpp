// Tensors hold a few types.
// shows: short
#include <axial/axial.hpp>

#include "axes.hpp"

void example() {
#ifndef FIXED
  zeros<short>(Shape<Hidden>{});  // mistake
#else
  zeros<int>(Shape<Hidden>{});
#endif
}

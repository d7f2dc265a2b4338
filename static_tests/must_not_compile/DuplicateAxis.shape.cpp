// The same in a shape that makes a tensor.
// shows: Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example() {
#ifndef FIXED
  const auto w = zeros(Shape<Hidden, Hidden>{});  // mistake
#else
  const auto w = zeros(Shape<Hidden, Prime<Hidden>>{});
#endif
  relu(w);
}

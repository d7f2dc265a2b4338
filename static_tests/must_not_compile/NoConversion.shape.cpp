// A shape changes its order only when asked to.
// shows: Batch Time
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Shape<Batch, Time>& shape) {
#ifndef FIXED
  const Shape<Time, Batch> turned = shape;  // mistake
#else
  const Shape<Time, Batch> turned{shape};
#endif
}

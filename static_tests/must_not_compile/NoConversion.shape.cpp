// A shape changes its order only when asked to.
// shows: Batch Time
// says: the types differ. Fix the declared type, or build one shape from the other, as in Shape<Axes...>{shape}.
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Shape<Batch, Time>& shape) {
#ifndef FIXED
  const Shape<Time, Batch> turned = shape;  // mistake
#else
  const Shape<Time, Batch> turned{shape};
#endif
}

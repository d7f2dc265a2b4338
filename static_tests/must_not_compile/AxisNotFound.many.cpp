// Only one of three operands has an axis that is summed.
// shows: Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, const Data<Depth, Heads>& v) {
#ifndef FIXED
  dot<Hidden, Depth>(x, ones(Shape<Time, Depth>{x.shape()}), v);  // mistake
#else
  dot<Hidden, Depth>(x, ones(Shape<Hidden, Depth>{}), v);
#endif
}

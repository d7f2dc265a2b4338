// Only an axis of size 1 can be squeezed.
// shows: Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  squeeze<Hidden>(x);  // mistake
#else
  select(x, Index<Hidden>{0});
#endif
}

// One size can be inferred, not two.
// shows: Height Width
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  split<Hidden, Height, Width>(x);  // mistake
#else
  split<Hidden, Height, Width>(x, Size<Height>{16});
#endif
}

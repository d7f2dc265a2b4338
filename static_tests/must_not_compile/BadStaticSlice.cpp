// A static slice is checked at compile time.
// shows: Hidden 512
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  slice<Hidden, 128, 512>(x);  // mistake
#else
  slice<Hidden, 128, 256>(x);
#endif
}

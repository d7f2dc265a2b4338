// A static axis has one size.
// shows: Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  slice<Hidden>(x, 0, 128);  // mistake
#else
  slice<Hidden, 0, 128>(x);
#endif
}

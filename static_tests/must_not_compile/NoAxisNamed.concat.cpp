// No axis is joined by default.
// shows: Batch Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Hidden>& x) {
#ifndef FIXED
  concat(x, x);  // mistake
#else
  concat<Batch>(x, x);
#endif
}

// A static axis cannot grow by a run-time amount.
// shows: Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  pad<Hidden>(x, 1, 1);  // mistake
#else
  pad<Hidden, 1, 1>(x);
#endif
}

// A static axis holds as many tensors as its size.
// shows: Heads
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  stack<Heads>(x, x);  // mistake
#else
  stack<Height>(x, x);
#endif
}

// A named view is like a pointer, so `=` would leave the caller's elements as they are.
// shows: Batch Hidden
#include <axial/custom.hpp>

#include "axes.hpp"

void example(AnyOrder<float, Host, Batch, Hidden> out, const Data<Hidden, Batch>& x) {
#ifndef FIXED
  out = x + 1;  // mistake
#else
  assign(out, x + 1);
#endif
}

// A function that writes gets a const tensor.
// shows: Batch Hidden
#include <axial/custom.hpp>

#include "axes.hpp"

void clear(AnyOrder<float, Host, Hidden, Batch> x);

void example(const Data<Batch, Hidden>& x) {
#ifndef FIXED
  clear(x);  // mistake
#else
  auto copy = x;
  clear(copy);
#endif
}

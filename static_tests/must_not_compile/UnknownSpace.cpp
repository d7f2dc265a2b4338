// The second argument of Tensor is the space.
// shows: Batch
#include <axial/axial.hpp>

#include "axes.hpp"

void example() {
#ifndef FIXED
  const Tensor<float, Batch, Hidden> x;  // mistake
#else
  const Tensor<float, Host, Batch, Hidden> x;
#endif
}

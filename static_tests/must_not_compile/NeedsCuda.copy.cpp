// Copying a Cuda tensor is an operation too.
// shows: Cuda
#include <axial/axial.hpp>

#include "axes.hpp"

void example(Tensor<float, Cuda, Batch, Hidden>& x) {
#ifndef FIXED
  const auto y = x;  // mistake
#else
  const auto y = std::move(x);
#endif
}

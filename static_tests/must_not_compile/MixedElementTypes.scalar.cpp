// Nor is a number truncated silently.
// shows: int double
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Tensor<int, Host, Batch>& counts) {
#ifndef FIXED
  counts * 0.5;  // mistake
#else
  cast<float>(counts) * 0.5;
#endif
}

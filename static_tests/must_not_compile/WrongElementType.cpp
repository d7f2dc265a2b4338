// A mean needs floats.
// shows: int Floats
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Tensor<int, Host, Batch>& counts) {
#ifndef FIXED
  mean<Batch>(counts);  // mistake
#else
  mean<Batch>(cast<float>(counts));
#endif
}

// A captured function gives an expression, which would read what the next replay changes.
// shows: Expression
#include <axial/cuda.cuh>

#include "axes.hpp"

void example(const Tensor<float, Cuda, Hidden>& x) {
#ifndef FIXED
  cuda_capture([](const Tensor<float, Cuda, Hidden>& a) { return lazy(a) * 2; }, x);  // mistake
#else
  cuda_capture([](const Tensor<float, Cuda, Hidden>& a) { return eval(lazy(a) * 2); }, x);
#endif
}

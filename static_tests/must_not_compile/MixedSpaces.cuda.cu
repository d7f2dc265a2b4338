// A Host tensor meets a Cuda one.
// shows: Host Cuda
#include <axial/cuda.cuh>

#include "axes.hpp"

void example(const Tensor<float, Cuda, Batch, Time, Hidden>& x, const Data<Hidden>& bias) {
#ifndef FIXED
  softmax<Hidden>(x + bias);  // mistake
#else
  softmax<Hidden>(x + to<Cuda>(bias));
#endif
}

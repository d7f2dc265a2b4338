// A plain lambda exists on the host alone.
// shows: Cuda
#include <axial/cuda.cuh>

#include "axes.hpp"

struct Square {
  __host__ __device__ float operator()(float v) const { return v * v; }
};

void square_on_gpu(const Tensor<float, Cuda, Hidden>& x) {
#ifndef FIXED
  map_elements([](float v) { return v * v; }, x);  // mistake
#else
  map_elements(Square{}, x);
#endif
}

// Without nvcc and <axial/cuda.cuh>, a file can hold and move Cuda tensors, but not compute with them.
// shows: Cuda
#include <axial/nn.hpp>

#include "axes.hpp"

struct Model {
  Tensor<float, Cuda, Batch, Hidden> state;
  nn::Linear<Hidden, Vocab, float, Cuda> layer;
};

std::int64_t example(Model given) {
  const Model model = std::move(given);
#ifndef FIXED
  relu(model.state);  // mistake
#endif
  return size<Batch>(model.state);
}

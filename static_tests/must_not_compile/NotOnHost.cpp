// The host cannot read the elements of a Cuda tensor.
// shows: Cuda
#include <axial/axial.hpp>

#include "axes.hpp"

#ifndef FIXED
float example(const Tensor<float, Cuda, Batch>& x) {
  return x(Index<Batch>{0});  // mistake
}
#else
float example(const Data<Batch>& x) { return x(Index<Batch>{0}); }
#endif

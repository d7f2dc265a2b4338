// Operands live in one space.
// shows: Host Mirror
#include <axial/axial.hpp>

#include "axes.hpp"
#include "mirror.hpp"

void example(const Data<Batch, Time, Hidden>& x, const Tensor<float, Mirror, Hidden>& bias) {
#ifndef FIXED
  x + bias;  // mistake
#else
  x + to<Host>(bias);
#endif
}

// The adjoint of a broadcast is a sum.
// shows: Batch Hidden
#include <axial/grad.hpp>

#include "axes.hpp"

void example(const Tensor<float, Grad<Host>, Hidden>& bias) {
  const auto forward = [](const auto& b) { return zeros(Shape<Batch, Hidden>{Size<Batch>{4}}) + b; };
#ifndef FIXED
  const auto backward = [](const auto& adjoint, const auto& /*b*/) { return adjoint; };
#else
  const auto backward = [](const auto& adjoint, const auto& b) { return sum_to(adjoint, b); };
#endif
  custom_gradient(forward, backward)(bias);  // mistake
}

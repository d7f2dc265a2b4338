// A loss for each sequence is not one number.
// shows: Batch
#include <axial/grad.hpp>

#include "axes.hpp"

void example(const Data<Batch, Hidden>& x) {
#ifndef FIXED
  const auto loss = [](const auto& y) { return sum<Hidden>(y * y); };
#else
  const auto loss = [](const auto& y) { return mean<Batch>(sum<Hidden>(y * y)); };
#endif
  const auto [value, gradient] = value_and_grad(loss, x);  // mistake
}

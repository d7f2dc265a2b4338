// A tensor that is not passed to `grad` stays in the plain space. `x` is as `grad` passes it.
// shows: Host
#include <axial/grad.hpp>

#include "axes.hpp"

auto loss(const Tensor<float, Grad<Host>, Depth>& x) {
#ifndef FIXED
  return mse(x, ones(x.shape()));  // mistake
#else
  return mse(x, ones_like(x));
#endif
}

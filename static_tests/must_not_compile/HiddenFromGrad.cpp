// An element that is read by its address has no gradient. `x` is as `grad` passes it.
// shows: Grad
#include <axial/grad.hpp>

#include "axes.hpp"

auto loss(const Tensor<float, Grad<Host>, Depth>& x) {
#ifndef FIXED
  return sum<Depth>(x) * x(Index<Depth>{0});  // mistake
#else
  return sum<Depth>(x) * select(x, Index<Depth>{0});
#endif
}

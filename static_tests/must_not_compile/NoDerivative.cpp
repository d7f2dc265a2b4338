// The library cannot see into a function of yours. `x` is as `grad` passes it.
// shows: float
#include <axial/grad.hpp>

#include "axes.hpp"

float cube(float a) { return a * a * a; }

auto loss(const Tensor<float, Grad<Host>, Depth>& x) {
#ifndef FIXED
  return sum<Depth>(map_elements(cube, x));  // mistake
#else
  return sum<Depth>(map_elements(with_derivatives(cube, [](float a) { return 3 * a * a; }), x));
#endif
}

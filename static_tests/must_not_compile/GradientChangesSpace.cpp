// The whole function runs in one space.
// shows: Mirror
#include <axial/grad.hpp>

#include "axes.hpp"

#include "mirror.hpp"

void example(const Tensor<float, Grad<Mirror>, Depth>& x) {
#ifndef FIXED
  sum<Depth>(to<Grad<Host>>(x));  // mistake
#else
  to<Mirror>(x);
#endif
}

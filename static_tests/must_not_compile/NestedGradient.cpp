// A backward pass is not recorded.
// shows: Grad
#include <axial/grad.hpp>

#include "axes.hpp"

template <class X>
auto penalty(const X& x) {
#ifndef FIXED
  const auto slope = grad([](const auto& y) { return sum<Depth>(y * y); }, x);  // mistake
#else
  const auto slope = x * 2;
#endif
  return sum<Depth>(slope * slope);
}

void example(const Tensor<float, Grad<Host>, Depth>& x) { penalty(x); }

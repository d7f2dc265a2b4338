// The function is called with other types than its caller has.
// shows: Grad
#include <axial/grad.hpp>

#include "axes.hpp"

void example(const Data<Depth>& x) {
#ifndef FIXED
  const auto loss = [](const Data<Depth>& y) { return sum<Depth>(y); };
#else
  const auto loss = [](const auto& y) { return sum<Depth>(y); };
#endif
  grad(loss, x);  // mistake
}

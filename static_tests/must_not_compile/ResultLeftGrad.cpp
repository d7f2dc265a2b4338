// A plain number does not know where it came from.
// shows: float
#include <axial/grad.hpp>

#include "axes.hpp"

void example(const Data<Depth>& x) {
#ifndef FIXED
  const auto loss = [](const auto& y) { return item(sum<Depth>(y)); };
#else
  const auto loss = [](const auto& y) { return sum<Depth>(y); };
#endif
  grad(loss, x);  // mistake
}

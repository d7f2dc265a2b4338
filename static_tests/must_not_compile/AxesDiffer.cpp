// The target has a value for each action, and would be compared with all of them.
// shows: Heads
#include <axial/nn.hpp>

#include "axes.hpp"

void example(const Data<Batch>& q, const Data<Batch, Heads>& target) {
#ifndef FIXED
  mse(q, target);  // mistake
#else
  mse(q, max<Heads>(target));
#endif
}

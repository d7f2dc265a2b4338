// A pool needs a window, not an axis.
// shows: Time
#include <axial/nn.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  max_pool<Time>(x);  // mistake
#else
  max_pool<Windowed<Time, 2, 2>>(x);
#endif
}

// The taps of a window are static.
// shows: SlidingSame Time Width
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  avg_pool<SlidingSame<Time, Width>>(x);  // mistake
#else
  avg_pool<SlidingSame<Time, Heads>>(x);
#endif
}

// A window that keeps the size needs its axis, as any other does.
// shows: Batch Time Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, const Data<Hidden, Prime<Hidden>, Heads>& weight) {
#ifndef FIXED
  const auto y = x + conv<Hidden, SlidingSame<Height, Heads>>(x, weight);  // mistake
  max_pool<SlidingCausal<Target, Heads>>(x);                               // mistake
#else
  const auto y = x + conv<Hidden, SlidingSame<Time, Heads>>(x, weight);
  max_pool<SlidingCausal<Time, Heads>>(x);
#endif
}

// A new name keeps the size.
// shows: Hidden Depth
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  rename<Hidden, Depth>(x);  // mistake
#else
  rename<Hidden, Feature<256>>(x);
#endif
}

// The parts must make up the axis.
// shows: Hidden Concat
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  split_into<Hidden, Heads, Depth>(x);  // mistake
#else
  split_into<Hidden, Heads, Feature<248>>(x);
#endif
}

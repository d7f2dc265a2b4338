// The parts of a split are not a new order.
// shows: Merged Heads Depth
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Merged<Heads, Depth>>& x) {
#ifndef FIXED
  split<Merged<Heads, Depth>, Depth, Heads>(x);  // mistake
#else
  transpose<Batch, Depth, Heads>(split<Merged<Heads, Depth>, Heads, Depth>(x));
#endif
}

// They are added to the input as they are.
// shows: Hidden Heads Depth
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Hidden>& x, const Data<Batch, Heads, Depth>& heads) {
#ifndef FIXED
  x + heads;  // mistake
#else
  x + merge_as<Hidden, Heads, Depth>(heads);
#endif
}

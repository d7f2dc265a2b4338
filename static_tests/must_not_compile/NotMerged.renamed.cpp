// They were merged, but under another name.
// shows: Hidden Merged Heads
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Heads, Depth>& heads, Data<Batch, Time, Hidden>& y) {
#ifndef FIXED
  y += merge<Heads, Depth>(heads);  // mistake
#else
  y += merge_as<Hidden, Heads, Depth>(heads);
#endif
}

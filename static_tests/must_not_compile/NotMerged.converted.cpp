// The heads of an attention are returned as they are.
// shows: Hidden Heads Depth
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Heads, Depth>& heads) {
#ifndef FIXED
  const Data<Batch, Hidden> y = heads;  // mistake
#else
  const Data<Batch, Hidden> y = merge_as<Hidden, Heads, Depth>(heads);
#endif
}

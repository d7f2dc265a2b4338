// Each head is turned by itself.
// shows: Depth Width
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Width, Hidden>& q) {
#ifndef FIXED
  rope<Width, Depth>(q);  // mistake
#else
  rope<Width, Depth>(split<Hidden, Heads, Depth>(q));
#endif
}

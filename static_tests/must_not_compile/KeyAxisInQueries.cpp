// In self-attention the keys need a time axis of their own.
// shows: Time Heads Depth
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Heads, Depth>& x) {
#ifndef FIXED
  attention<Time, Depth>(x, x, x);  // mistake
#else
  attention<Prime<Time>, Depth>(x, rename<Time, Prime<Time>>(x), rename<Time, Prime<Time>>(x));
#endif
}

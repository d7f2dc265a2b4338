// No shape holds an axis and its stand-in.
// shows: Batch
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Heads>& x) {
#ifndef FIXED
  rename<Height, Broadcast<Batch>>(slice_as<Heads, Height>(x, 0, 1));  // mistake
#else
  rename<Height, Broadcast<Heads>>(slice_as<Heads, Height>(x, 0, 1));
#endif
}

// A static axis for as many positions as the values decide.
// shows: Heads
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time>& x) {
#ifndef FIXED
  nonzero<Heads>(x);  // mistake
#else
  nonzero<Height>(x);
#endif
}

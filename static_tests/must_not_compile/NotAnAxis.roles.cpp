// An axis has one role at most.
// shows: Frames
#include <axial/axial.hpp>

#include "axes.hpp"

void example() {
#ifndef FIXED
  struct Frames : Dynamic, BatchRole, TimeRole {};
  const Data<Frames> x;  // mistake
#else
  struct Frames : Dynamic, TimeRole {};
  const Data<Frames> x;
#endif
}

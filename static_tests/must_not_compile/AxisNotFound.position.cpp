// shows: Vocab
#include "axes.hpp"

int example() {
#ifndef FIXED
  return axis_position_v<Shape<Batch, Hidden>, Vocab>;  // mistake
#else
  return axis_position_v<Shape<Batch, Hidden>, Hidden>;
#endif
}

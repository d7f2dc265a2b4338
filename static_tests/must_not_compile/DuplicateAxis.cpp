// A square weight has two different axes.
// shows: Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example() {
#ifndef FIXED
  Data<Hidden, Hidden> w;  // mistake
#else
  Data<Hidden, Prime<Hidden>> w;
#endif
  sum<Hidden>(w + w);
}

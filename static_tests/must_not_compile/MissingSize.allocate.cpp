// No operand gives the size of an axis of the result.
// shows: Height
#include <axial/custom.hpp>

#include "axes.hpp"

void example(const Data<Batch, Hidden>& x) {
#ifndef FIXED
  custom::allocate<Shape<Batch, Height>>("example", x);  // mistake
#else
  custom::allocate<Shape<Batch, Height>>("example", x, Shape<Height>{Size<Height>{2}});
#endif
}

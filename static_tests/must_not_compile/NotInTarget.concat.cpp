// The parts of a concatenation have the same other axes.
// shows: Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, const Data<Batch, Time>& y) {
#ifndef FIXED
  concat<Time>(y, x);  // mistake
#else
  concat<Time>(y, sum<Hidden>(x));
#endif
}

// Padding cannot be negative.
// shows: Time
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  pad<Time, -1, 0>(x);  // mistake
#else
  crop<Time, 1, 0>(x);
#endif
}

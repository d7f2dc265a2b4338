// A `copy_` function gives no view.
// shows: Time Batch
#include <axial/axial.hpp>

#include "axes.hpp"

void example(Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  assign(copy_as_time_major(x), 0);  // mistake
#else
  assign(transpose<Time, Batch, Hidden>(x), 0);
#endif
}

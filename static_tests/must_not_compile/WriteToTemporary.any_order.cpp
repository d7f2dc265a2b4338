// A function that writes gets a copy.
// shows: Batch Time
#include <axial/custom.hpp>

#include "axes.hpp"

void clear(AnyOrder<float, Host, Time, Batch> x);

void example(Data<Batch, Time>& x) {
#ifndef FIXED
  clear(copy_as_time_major(x));  // mistake
#else
  clear(x);
#endif
}

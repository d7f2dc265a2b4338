// An axis can be reduced once.
// shows: Time
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  sum<Time, Time>(x);  // mistake
#else
  sum<Time, Batch>(x);
#endif
}

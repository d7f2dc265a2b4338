// A result with other axes than its variable.
// shows: Batch Time Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, Data<Batch, Hidden>& y) {
#ifndef FIXED
  y = mean<Batch>(x);  // mistake
#else
  y = mean<Time>(x);
#endif
}

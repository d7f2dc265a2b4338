// An axis by number, as in NumPy.
// shows: int
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  concat(x, x, 1);  // mistake
#else
  concat<Time>(x, x);
#endif
}

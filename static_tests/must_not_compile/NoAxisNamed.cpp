// A reduction says what it reduces.
// shows: Batch Time Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  sum(x);  // mistake
#else
  sum<AllAxes>(x);
#endif
}

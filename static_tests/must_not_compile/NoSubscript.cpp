// A subscript does not say which axis it means.
// shows: Batch Time Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  mean<Time>(x[0]);  // mistake
#else
  mean<Time>(select<Batch>(x, 0));
#endif
}

// A transposition names every axis.
// shows: Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  transpose<Time, Batch>(x);  // mistake
#else
  transpose<Time, Batch, Hidden>(x);
#endif
}

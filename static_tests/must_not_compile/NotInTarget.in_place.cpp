// An in-place operation cannot grow its target.
// shows: Time Batch Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example(Data<Batch, Hidden>& total, const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  total += x;  // mistake
#else
  total += sum<Time>(x);
#endif
}

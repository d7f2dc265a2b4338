// No axis is the default.
// shows: softmax Hidden
// says: these arguments do not fit softmax. Write softmax<Axis>(x); axes are types, never numbers.
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  softmax(x);  // mistake
#else
  softmax<Hidden>(x);
#endif
}

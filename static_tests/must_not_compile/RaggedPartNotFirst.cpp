// Padding would end up in the middle of the merged axis.
// shows: Time Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  merge<Hidden, Time>(x);  // mistake
#else
  merge<Time, Hidden>(x);
#endif
}

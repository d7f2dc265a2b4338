// Operations are functions.
// shows: sum
// says: a tensor has no method sum. Write sum<Axes...>(x).
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  x.sum<Time>();  // mistake
#else
  sum<Time>(x);
#endif
}

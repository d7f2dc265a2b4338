// With numbers among the template arguments.
// shows: slice
// says: a tensor has no method slice. Write slice<Axis, Amounts...>(x).
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  x.slice<Hidden, 0, 4>();  // mistake
#else
  slice<Hidden, 0, 4>(x);
#endif
}

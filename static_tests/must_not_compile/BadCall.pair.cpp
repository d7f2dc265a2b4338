// The result is taken apart, and used.
// shows: top_k
// says: these arguments do not fit top_k. Write top_k<Axis>(x, k)
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  const auto [values, ids] = top_k(x, 3);  // mistake
  gather(x, ids) + values;
#else
  const auto [values, ids] = top_k<Time>(x, 3);
  gather(x, ids) + values;
#endif
}

// A size belongs to a named axis.
// shows: Batch Time
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time>& x, std::int64_t& count) {
#ifndef FIXED
  count = x.shape()[0];  // mistake
#else
  count = size<Batch>(x);
#endif
}

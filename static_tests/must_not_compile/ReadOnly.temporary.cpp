// A temporary view is written through, if its tensor may be.
// shows: Time Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, const Data<Hidden>& row) {
#ifndef FIXED
  select(x, Index<Batch>{0}) = row;  // mistake
#else
  auto copy = x;
  select(copy, Index<Batch>{0}) = row;
#endif
}

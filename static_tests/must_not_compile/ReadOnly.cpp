// A view of a const tensor is read-only.
// shows: Time Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  assign(select(x, Index<Batch>{0}), 1);  // mistake
#else
  auto copy = x;
  assign(select(copy, Index<Batch>{0}), 1);
#endif
}

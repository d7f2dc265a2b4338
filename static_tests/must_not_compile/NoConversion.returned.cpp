// A result with other axes than the function declares.
// shows: Batch Time Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  [&]() -> Data<Batch, Hidden> { return mean<Hidden>(x); }();  // mistake
#else
  [&]() -> Data<Batch, Hidden> { return mean<Time>(x); }();
#endif
}

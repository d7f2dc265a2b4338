// The result is used as a number.
// shows: size
// says: these arguments do not fit size. Write size<Axis>(x)
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, std::int64_t& count) {
#ifndef FIXED
  count = size(x, 0) * 2;  // mistake
#else
  count = size<Batch>(x) * 2;
#endif
}

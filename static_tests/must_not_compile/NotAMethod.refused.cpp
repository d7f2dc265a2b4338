// A size belongs to an axis.
// shows: size
// says: a tensor has no method size. Write size<Axis>(x).
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, std::int64_t& count) {
#ifndef FIXED
  count = x.size(0);  // mistake
#else
  count = size<Batch>(x);
#endif
}

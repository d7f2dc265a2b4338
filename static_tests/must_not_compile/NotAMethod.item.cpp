// The result is used as a number.
// shows: item
// says: a tensor has no method item. Write item(x).
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, float& total) {
#ifndef FIXED
  total += sum<AllAxes>(x).item();  // mistake
#else
  total += item(sum<AllAxes>(x));
#endif
}

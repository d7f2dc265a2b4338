// One value for each batch entry is no scalar.
// shows: Batch
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  item(sum<Time, Hidden>(x));  // mistake
#else
  item(sum<AllAxes>(x));
#endif
}

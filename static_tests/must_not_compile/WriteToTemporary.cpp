// NumPy's `x[ids] = y`; but `gather` gives a copy.
// shows: Batch Time
#include <axial/axial.hpp>

#include "axes.hpp"

void example(Data<Batch, Time, Hidden>& x, const Labels<Hidden, Batch, Time>& ids, const Data<Batch, Time>& y) {
#ifndef FIXED
  gather(x, ids) = y;  // mistake
#else
  x = scatter(x, ids, y);
#endif
}

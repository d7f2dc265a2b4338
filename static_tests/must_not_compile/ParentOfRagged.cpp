// The lengths of Time need Batch.
// shows: Batch Time
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  rename<Batch, Height>(x);  // mistake
#else
  rename<Batch, Height>(mean<Time>(x));
#endif
}

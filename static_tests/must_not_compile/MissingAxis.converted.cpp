// An argument for an AnyOrder lacks one of its axes.
// shows: Batch Time Hidden
#include <axial/custom.hpp>

#include "axes.hpp"

Data<Batch> score(AnyOrder<const float, Host, Batch, Time, Hidden> x);

void example(const Data<Time, Batch, Hidden>& x) {
#ifndef FIXED
  score(mean<Time>(x));  // mistake
#else
  score(relu(x));
#endif
}

// An argument for an AnyOrder has an axis too many.
// shows: Batch Time Hidden
#include <axial/custom.hpp>

#include "axes.hpp"

Data<Batch> score(const AnyOrder<const float, Host, Hidden, Batch>& x);

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  score(x);  // mistake
#else
  score(mean<Time>(x));
#endif
}

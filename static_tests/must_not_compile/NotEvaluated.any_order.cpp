// An expression has no elements to view.
// shows: Batch Hidden
#include <axial/custom.hpp>

#include "axes.hpp"

Data<Batch> score(AnyOrder<const float, Host, Hidden, Batch> x);

void example(const Data<Batch, Hidden>& x) {
#ifndef FIXED
  score(lazy(x) + 1);  // mistake
#else
  score(eval(lazy(x) + 1));
#endif
}

// The heads are still apart.
// shows: Heads Depth Hidden
#include <axial/custom.hpp>

#include "axes.hpp"

Data<Batch> score(AnyOrder<const float, Host, Batch, Hidden> x);

void example(const Data<Batch, Heads, Depth>& x) {
#ifndef FIXED
  score(x);  // mistake
#else
  score(merge_as<Hidden, Heads, Depth>(x));
#endif
}

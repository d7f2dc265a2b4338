// A mask of 0 and minus infinity, which a cast would turn around.
// shows: float
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Depth>& q, const Data<Batch, Target, Depth>& k, const Data<Time, Target>& added) {
#ifndef FIXED
  attention<Target, Depth>(q, k, k, mask(added));  // mistake
#else
  attention<Target, Depth>(q, k, k, bias(added));
#endif
}

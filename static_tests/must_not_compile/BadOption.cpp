// An option says what it is.
// shows: float
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Time, Depth>& q, const Data<Target, Depth>& k) {
#ifndef FIXED
  attention<Target, Depth>(q, k, k, 0.5F);  // mistake
#else
  attention<Target, Depth>(q, k, k, scale(0.5F));
#endif
}

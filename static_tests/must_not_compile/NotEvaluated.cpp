// Only elementwise operations extend an expression.
// shows: Expression Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  sum<Time>(lazy(x) * x);  // mistake
#else
  sum<Time>(eval(lazy(x) * x));
#endif
}

// `max` reduces; it does not compare two values.
// shows: max
// says: these arguments do not fit max. Write max<Axes...>(x) to reduce, or maximum(a, b) for the larger of two
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  max(x, 0.F);  // mistake
#else
  maximum(x, 0.F);
#endif
}

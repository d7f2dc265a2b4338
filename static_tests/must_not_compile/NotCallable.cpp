// The function has one parameter, and gets two operands.
// shows: float
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, const Data<Hidden>& slope) {
#ifndef FIXED
  map_elements([](float v) { return v > 0 ? v : 0; }, x, slope);  // mistake
#else
  map_elements([](float v, float s) { return v > 0 ? v : s * v; }, x, slope);
#endif
}

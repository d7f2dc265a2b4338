// The function forgets to return its result.
// shows: void
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  map_elements([](float v) { (void)(v * v); }, x);  // mistake
#else
  map_elements([](float v) { return v * v; }, x);
#endif
}

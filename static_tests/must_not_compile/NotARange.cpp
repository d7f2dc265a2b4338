// A loop must say which axis it walks.
// shows: begin
// says: a tensor is no range. Loop over to_vector(x), unstack<Axis>(x) or indices<Axis>(x).
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Hidden>& x, float& total) {
#ifndef FIXED
  for (const float value : x) total += value;  // mistake
#else
  for (const float value : to_vector(x)) total += value;
#endif
}

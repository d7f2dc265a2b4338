// A vector has no axes.
// shows: vector
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, const std::vector<float>& bias) {
#ifndef FIXED
  x + bias;  // mistake
#else
  x + from_values(Shape<Hidden>{}, bias);
#endif
}

// Shifted labels do not make an outer product.
// shows: Affine Time
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Affine<Time, 1, 1>>& a, const Data<Batch, Time>& b) {
#ifndef FIXED
  a - b;  // mistake
#else
  slice_as<Affine<Time, 1, 1>, Time>(a, 1, size<Time>(b) + 1) - b;
#endif
}

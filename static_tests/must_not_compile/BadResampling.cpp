// Resizing needs a method.
// shows: Grid
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  resize_by<Time, 2>(x, Grid::asymmetric);  // mistake
#else
  resize_by<Time, 2>(x, Bilinear{Grid::asymmetric});
#endif
}

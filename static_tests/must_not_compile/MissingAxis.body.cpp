// The body broadcasts and writes along the axis that its argument lacks.
// shows: Height Hidden
#include <axial/custom.hpp>

#include "axes.hpp"

template <class X>
void add_rows(X& x, const Data<Height, Hidden>& rows) {
  require_exactly<Batch, Height, Hidden>(x);  // clangd points here
  x += rows;
  softmax<Height>(x * rows);
}

void example(Data<Hidden, Height, Batch>& image, const Data<Height, Hidden>& rows) {
#ifndef FIXED
  auto pooled = mean<Height>(image);
  add_rows(pooled, rows);  // mistake
#else
  add_rows(image, rows);
#endif
}

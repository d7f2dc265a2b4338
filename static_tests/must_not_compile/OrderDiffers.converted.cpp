// An argument in another order than its parameter.
// shows: Batch Time Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, void (*score)(View<const float, Host, Time, Batch, Hidden>)) {
#ifndef FIXED
  score(x);  // mistake
#else
  score(transpose<Time, Batch, Hidden>(x));
#endif
}

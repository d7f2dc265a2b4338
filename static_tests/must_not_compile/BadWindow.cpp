// A window cannot stand still.
// shows: Time
#include <axial/nn.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, const Data<Hidden, Heads>& weight) {
#ifndef FIXED
  conv<Sliding<Time, Heads, 0>>(x, weight);  // mistake
#else
  conv<Sliding<Time, Heads, 1>>(x, weight);
#endif
}

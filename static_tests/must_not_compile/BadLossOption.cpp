// A squared error has no amount.
// shows: double
#include <axial/nn.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  mse(x, x, 0.5);  // mistake
#else
  huber_loss(x, x, 0.5);
#endif
}

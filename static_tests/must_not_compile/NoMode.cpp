// The layer has no train() or eval(), so each call says which it is.
// shows: NoMode
#include <axial/grad.hpp>

#include "axes.hpp"

void example(const nn::BatchNorm<Hidden>& norm, const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  norm(x);  // mistake
#else
  norm(x, nn::Mode::inference);
#endif
}

// Nothing is promoted silently.
// shows: float double
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, const Tensor<double, Host, Hidden>& gain) {
#ifndef FIXED
  x* gain;  // mistake
#else
  x* cast<float>(gain);
#endif
}

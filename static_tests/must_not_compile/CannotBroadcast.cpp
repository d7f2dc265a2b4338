// A bias over another feature axis.
// shows: Hidden Feature<512>
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Feature<512>>& x, const Data<Hidden>& bias) {
#ifndef FIXED
  x + bias;  // mistake
#else
  x + mean<Hidden>(bias);
#endif
}

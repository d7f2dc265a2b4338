// A packed weight has no lengths.
// shows: Time
#include <axial/nn.hpp>

#include "axes.hpp"

void example(const Data<Time, Hidden>& w) {
#ifndef FIXED
  const nn::Linear<Time, Hidden> layer(w);  // mistake
#else
  const nn::Linear<Height, Hidden> layer(rename<Time, Height>(w));
#endif
}

// Another layer's weight.
// shows: Hidden Vocab Depth
#include <axial/nn.hpp>

#include "axes.hpp"

void example(const Data<Hidden, Vocab>& weight) {
#ifndef FIXED
  const nn::Linear<Hidden, Depth> layer(weight);  // mistake
#else
  const nn::Linear<Hidden, Vocab> layer(weight);
#endif
}

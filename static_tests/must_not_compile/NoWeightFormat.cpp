// No format is the default.
// shows: Hidden Vocab
// says: a quantised layer needs a format. Pass one last, such as nn::WeightFormat::q8_0.
#include <axial/nn.hpp>

#include "axes.hpp"

void example(const Data<Hidden, Vocab>& weight) {
#ifndef FIXED
  const nn::QuantizedLinear<Hidden, Vocab> layer(weight);  // mistake
#else
  const nn::QuantizedLinear<Hidden, Vocab> layer(weight, nn::WeightFormat::q8_0);
#endif
}

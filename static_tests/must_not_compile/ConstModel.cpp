// Loading changes a model.
// shows: Linear
#include <axial/reflect.hpp>

#include "axes.hpp"

void example(const SafeTensors& file) {
#ifndef FIXED
  const nn::Linear<Hidden, Vocab> layer;
  load_parameters(layer, file);  // mistake
#else
  const auto layer = load_parameters<nn::Linear<Hidden, Vocab>>(file);
#endif
}

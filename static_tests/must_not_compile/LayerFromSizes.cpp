// The sizes of a layer are in its axes.
// shows: int
#include <axial/reflect.hpp>

#include "axes.hpp"

void example() {
#ifndef FIXED
  const nn::Linear<Hidden, Vocab> output(256, 1000);  // mistake
#else
  nn::Linear<Hidden, Vocab> output;
  randomize_parameters(output, /*seed=*/1, /*deviation=*/0.02);
#endif
}

// The message stays short at the end of a long expression.
// shows: Vocab Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, const Data<Vocab>& bias) {
#ifndef FIXED
  eval(relu(tanh(lazy(x) * x + 1) * sigmoid(lazy(x) / 2 - x) + bias));  // mistake
#else
  eval(relu(tanh(lazy(x) * x + 1) * sigmoid(lazy(x) / 2 - x) + sum<Vocab>(bias)));
#endif
}

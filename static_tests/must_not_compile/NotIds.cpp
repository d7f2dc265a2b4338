// Probabilities are no labels.
// shows: float
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Vocab>& logits, const Data<Batch, Vocab>& targets) {
#ifndef FIXED
  cross_entropy(logits, targets);  // mistake
#else
  soft_cross_entropy<Vocab>(logits, targets);
#endif
}

// The labels are one longer than the logits.
// shows: Time Affine
#include <axial/nn.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Vocab>& logits, const Labels<Vocab, Batch, Affine<Time, 1, 1>>& labels) {
#ifndef FIXED
  cross_entropy(logits, labels);  // mistake
#else
  cross_entropy(logits, crop<Affine<Time, 1, 1>, 1, 0>(labels));
#endif
}

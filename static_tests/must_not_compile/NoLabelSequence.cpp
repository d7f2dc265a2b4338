// The labels have one id for each sequence, as for a classifier.
// shows: Batch
#include <axial/grad.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Vocab>& logits, const Labels<Vocab, Batch, Target>& words) {
#ifndef FIXED
  ctc_loss(logits, select(words, Index<Target>{0}));  // mistake
#else
  ctc_loss(logits, words);
#endif
}

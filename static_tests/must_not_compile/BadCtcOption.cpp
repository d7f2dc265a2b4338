// PyTorch takes the lengths as arguments. Here they belong to the axes.
// shows: Batch
#include <axial/grad.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Vocab>& logits, const Labels<Vocab, Batch, Target>& words,
             const Tensor<std::int64_t, Host, Batch>& frames) {
#ifndef FIXED
  ctc_loss(logits, words, frames);  // mistake
#else
  ctc_loss(with_lengths<Time>(logits, frames), words);
#endif
}

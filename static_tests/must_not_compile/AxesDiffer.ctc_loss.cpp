// The operands of ctc_loss do not fit each other.
// shows: errors
#include <axial/grad.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Vocab>& logits, const Labels<Vocab, Batch, Target>& words,
             const Data<Batch, Beam, Time, Vocab>& choices, const Tensor<std::int64_t, Host, Batch, Target>& numbers) {
#ifndef FIXED
  ctc_loss(choices, words);                                           // mistake
  ctc_loss(logits, cast<Index<Heads>>(numbers));                      // mistake: IdsOfAnotherAxis
  ctc_loss(logits, numbers);                                          // mistake: NotAnIndex
  ctc_loss<Packed<Batch, Time>>(copy_time_flattened(logits), words);  // mistake: PackedAxis
#else
  ctc_loss(select(choices, Index<Beam>{0}), words);
  ctc_loss(logits, cast<Index<Vocab>>(numbers));
#endif
}

// Ids stand where their embeddings were meant.
// shows: Vocab
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, const Labels<Vocab, Batch, Time>& ids,
             [[maybe_unused]] const Data<Vocab, Hidden>& table) {
#ifndef FIXED
  x + ids;  // mistake
#else
  x + gather(table, ids);
#endif
}

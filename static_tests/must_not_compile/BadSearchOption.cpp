// Gold labels must say that they are.
// shows: Vocab
#include <axial/nn.hpp>

#include "axes.hpp"

void example(const Data<Batch, Beam, Vocab>& scores, const Labels<Vocab, Batch>& labels) {
#ifndef FIXED
  beam_search(scores, 4, labels);  // mistake
#else
  beam_search(scores, 4, gold(labels));
#endif
}

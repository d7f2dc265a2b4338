// Labels of another vocabulary than the logits have.
// shows: Vocab Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, const Labels<Vocab, Batch, Time>& ids) {
#ifndef FIXED
  cross_entropy(x, ids);  // mistake
#else
  cross_entropy(dot<Hidden>(x, Data<Hidden, Vocab>()), ids);
#endif
}

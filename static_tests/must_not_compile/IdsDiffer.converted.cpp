// Ids into another axis than the declared one.
// shows: Hidden Vocab
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  const Labels<Vocab, Batch, Time> words = argmax<Hidden>(x);  // mistake
#else
  const Labels<Vocab, Batch, Time> words = argmax<Vocab>(dot<Hidden>(x, Data<Hidden, Vocab>()));
#endif
}

// A layer that states its result gets the output of another.
// shows: Hidden Batch Time Vocab
#include <axial/custom.hpp>

#include "axes.hpp"

template <class X>
Replaced<X, Hidden, Vocab> project(const X& x, const Data<Hidden, Vocab>& weight) {
  return dot<Hidden>(x, weight);
}

void example(const Data<Batch, Time, Hidden>& x, const Data<Hidden, Vocab>& weight) {
  const auto logits = project(x, weight);
#ifndef FIXED
  softmax<Vocab>(project(logits, weight));  // mistake
#else
  softmax<Vocab>(logits);
#endif
}

// `*` is no matrix product.
// shows: Hidden Vocab
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, const Data<Hidden, Vocab>& weight) {
#ifndef FIXED
  x* weight;  // mistake
#else
  dot<Hidden>(x, weight);
#endif
}

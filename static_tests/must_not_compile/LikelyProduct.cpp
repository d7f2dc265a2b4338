// `*` is no matrix product.
// shows: Hidden Vocab
// computes: * multiplies entry by entry, and [Batch, Time, Hidden] and [Hidden, Vocab] share Hidden but not all axes.
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, const Data<Hidden, Vocab>& weight) {
#ifndef FIXED
  x* weight;  // mistake
#else
  dot<Hidden>(x, weight);
#endif
}

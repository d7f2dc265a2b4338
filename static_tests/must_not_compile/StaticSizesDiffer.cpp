// The parts must multiply to the whole.
// shows: Hidden Heads Vocab
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  split<Hidden, Heads, Vocab>(x);  // mistake
#else
  split<Hidden, Heads, Depth>(x);
#endif
}

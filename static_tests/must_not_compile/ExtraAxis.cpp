// A function that takes one vector for each sequence gets the sequences.
// shows: Batch Time Hidden
// computes: the argument [Batch, Time, Hidden] has Time, which the function does not take
#include <axial/custom.hpp>

#include "axes.hpp"

template <class X>
Data<Batch> score(const X& x) {
  return sum<Hidden>(require_exactly<Batch, Hidden>(x));  // clangd points here
}

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  score(x);  // mistake
#else
  score(mean<Time>(x));
#endif
}

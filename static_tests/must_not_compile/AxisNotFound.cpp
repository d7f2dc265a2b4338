// A reduction over an axis that is not there.
// shows: Heads Batch Time Hidden
// computes: [Batch, Time, Hidden] has no axis Heads. Name one of its axes.
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  const Data<Batch, Hidden> y = mean<Heads>(x);  // mistake
#else
  const Data<Batch, Hidden> y = mean<Time>(x);
#endif
}

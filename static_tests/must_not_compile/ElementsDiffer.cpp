// Ids are no floats.
// shows: Hidden float
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  const Data<Batch, Time> best = argmax<Hidden>(x);  // mistake
#else
  const Labels<Hidden, Batch, Time> best = argmax<Hidden>(x);
#endif
}

// Packed remembers one length per batch entry.
// shows: Step Beam
#include <axial/axial.hpp>

#include "axes.hpp"

void example() {
#ifndef FIXED
  struct Step : Ragged<Batch, Beam>, TimeRole {};
  const Data<Batch, Beam, Step> x;
  copy_time_flattened(x);  // mistake
#else
  struct Step : Ragged<Batch, Beam>, TimeRole {};
  const Data<Batch, Beam, Step> x;
  copy_time_flattened(select(x, Index<Beam>{0}));
#endif
}

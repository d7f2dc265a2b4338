// Lengths per batch entry cannot be compared with lengths per beam.
// shows: Hyp Batch Beam
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Hyp>& a, const Data<Beam, Hyp>& b) {
#ifndef FIXED
  dot<Hyp>(a, b);  // mistake
#else
  dot<Hyp>(a, max<Beam>(b));
#endif
}

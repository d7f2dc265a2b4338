// `==` compares entry by entry.
// shows: Batch
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch>& a, const Data<Batch>& b, int& count) {
#ifndef FIXED
  if (a == b) ++count;  // mistake
#else
  if (all<AllAxes>(a == b)) ++count;
#endif
}

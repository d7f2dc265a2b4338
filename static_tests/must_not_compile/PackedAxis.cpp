// Reversing a packed axis would move entries between sequences.
// shows: Packed
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Packed<Batch, Time>, Hidden>& x) {
#ifndef FIXED
  reverse<Packed<Batch, Time>>(x);  // mistake
#else
  reverse<Time>(copy_time_unflattened(x));
#endif
}

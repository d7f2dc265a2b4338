// A mask is no list of ids.
// shows: bool
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, const Tensor<bool, Host, Batch, Time>& kept) {
#ifndef FIXED
  gather(x, kept);  // mistake
#else
  boolean_mask<Time>(x, kept);
#endif
}

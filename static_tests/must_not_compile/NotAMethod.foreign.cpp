// A method of libtorch.
// shows: view
// says: a tensor has no method view. Write split<Whole, Parts...>(x) or merge<Parts...>(x).
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  x.view({2, -1});  // mistake
#else
  merge<Time, Hidden>(x);
#endif
}

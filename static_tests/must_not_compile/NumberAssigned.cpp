// `=` replaces a whole tensor.
// shows: operator=
// says: = does not fill a tensor. Write assign(x, value).
#include <axial/axial.hpp>

#include "axes.hpp"

void example(Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  x = 0;  // mistake
#else
  assign(x, 0);
#endif
}

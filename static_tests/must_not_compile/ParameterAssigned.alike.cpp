// The same between two parameters of one type.
// shows: Batch Vocab
#include <axial/custom.hpp>

#include "axes.hpp"

void example(AnyOrder<float, Host, Batch, Vocab> out, const AnyOrder<float, Host, Batch, Vocab>& x) {
#ifndef FIXED
  out = x;  // mistake
#else
  assign(out, x);
#endif
}

// A new axis that the tensor has already.
// shows: Depth
#include <axial/axial.hpp>

#include "axes.hpp"

#ifndef FIXED
using Other = Depth;
#else
using Other = Vocab;
#endif

void example(const Data<Other, Hidden>& x, const Data<Time, Other>& positions) {
  (void)(copy_split_feature_dim<Heads, Depth>(x));    // mistake
  (void)(get_positional_encoding<Depth>(positions));  // mistake
}

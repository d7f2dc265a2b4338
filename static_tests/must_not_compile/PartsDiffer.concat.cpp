// The parts of a concatenation keep their order too.
// shows: Concat Heads Depth
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Concat<Heads, Depth>>& x) {
#ifndef FIXED
  split_into<Concat<Heads, Depth>, Depth, Heads>(x);  // mistake
#else
  split_into<Concat<Heads, Depth>, Heads, Depth>(x);
#endif
}

// A subscript on the left.
// shows: Depth
#include <axial/axial.hpp>

#include "axes.hpp"

void example(Data<Depth>& x) {
#ifndef FIXED
  x[0] += 1;  // mistake
#else
  x(Index<Depth>{0}) += 1;
#endif
}

// One subscript for each axis.
// shows: Heads Depth
#include <axial/axial.hpp>

#include "axes.hpp"

void example(Data<Heads, Depth>& x, float& total) {
#ifndef FIXED
  total += x[0][1];  // mistake
#else
  total += x(Index<Heads>{0}, Index<Depth>{1});
#endif
}

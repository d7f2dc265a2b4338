// Sizes in a list, as in NumPy.
// shows: zeros
// says: these arguments do not fit zeros. Write zeros(shape)
#include <axial/axial.hpp>

#include "axes.hpp"

void example() {
#ifndef FIXED
  zeros({2, 3});  // mistake
#else
  zeros(Shape<Heads, Depth>{});
#endif
}

// Nested lists, as in NumPy.
// shows: Feature<2>
#include <axial/axial.hpp>

#include "axes.hpp"

void example() {
#ifndef FIXED
  const Data<Feature<2>, Feature<1>> x = {{1, 2}, {3, 4}};  // mistake
#else
  const Data<Feature<2>, Feature<1>> x = {1, 2};
#endif
}

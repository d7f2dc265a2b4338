// `Data` takes no element type.
// shows: float
// says: an element type stands among the axes. Write Data<Axes...> for floats
#include <axial/axial.hpp>

#include "axes.hpp"

void example() {
#ifndef FIXED
  const Data<float, Heads> x = zeros(Shape<Heads>{});  // mistake
#else
  const Data<Heads> x = zeros(Shape<Heads>{});
#endif
}

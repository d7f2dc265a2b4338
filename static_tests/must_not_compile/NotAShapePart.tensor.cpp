// Sizes as bare numbers.
// shows: int Batch Width
#include <axial/axial.hpp>

#include "axes.hpp"

void example() {
#ifndef FIXED
  const Data<Batch, Width> x(2, 8);  // mistake
#else
  const Data<Batch, Width> x(Size<Batch>{2}, Size<Width>{8});
#endif
}

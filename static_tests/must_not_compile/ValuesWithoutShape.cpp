// A list does not tell run-time sizes.
// shows: Batch Heads
#include <axial/axial.hpp>

#include "axes.hpp"

void example() {
#ifndef FIXED
  const Data<Batch, Heads> x{2, 8};  // mistake
#else
  const Data<Batch, Heads> x{Size<Batch>{2}};
#endif
}

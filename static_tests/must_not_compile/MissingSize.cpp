// The lengths do not give the size of their parent.
// shows: Batch Time
#include <axial/axial.hpp>

#include "axes.hpp"

void example() {
#ifndef FIXED
  const Shape<Batch, Time> shape{Lengths<Time>{5, 3}};  // mistake
#else
  const Shape<Batch, Time> shape{Size<Batch>{2}, Lengths<Time>{5, 3}};
#endif
  zeros(shape);
}

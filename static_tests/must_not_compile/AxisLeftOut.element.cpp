// An element has a position on every axis.
// shows: Time
#include <axial/axial.hpp>

#include "axes.hpp"

void example(Data<Batch, Time>& x) {
#ifndef FIXED
  x(Index<Batch>{0}) = 1;  // mistake
#else
  x(Index<Batch>{0}, Index<Time>{0}) = 1;
#endif
}

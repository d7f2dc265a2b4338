// Positions are named.
// shows: unsigned
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time>& x) {
#ifndef FIXED
  x.at(0U, 1U);  // mistake
#else
  x.at(Index<Batch>{0}, Index<Time>{1});
#endif
}

// The bases of a class are private.
// shows: Channels
#include <axial/axial.hpp>

#include "axes.hpp"

void example() {
#ifndef FIXED
  class Channels : Static<3> {};
  const Data<Batch, Channels> x;  // mistake
#else
  struct Channels : Static<3> {};
  const Data<Batch, Channels> x;
#endif
}

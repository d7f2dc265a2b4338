// An axis needs a kind.
// shows: Channels
#include <axial/axial.hpp>

#include "axes.hpp"

void example() {
#ifndef FIXED
  struct Channels {};
  const Shape<Channels> shape{};  // mistake
#else
  struct Channels : Static<3> {};
  const Shape<Channels> shape{};
#endif
  (void)shape;
}

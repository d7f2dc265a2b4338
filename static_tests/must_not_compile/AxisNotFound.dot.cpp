// Equal sizes never make two axes match.
// shows: Key Value
// computes: [Value] has no axis Key.
#include <axial/axial.hpp>

#include "axes.hpp"

void example() {
#ifndef FIXED
  struct Key : Static<4> {};
  struct Value : Static<4> {};
  dot<Key>(ones(Shape<Key>{}), ones(Shape<Value>{}));  // mistake
#else
  struct Key : Static<4> {};
  dot<Key>(ones(Shape<Key>{}), ones(Shape<Key>{}));
#endif
}

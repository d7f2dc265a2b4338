// A chain that holds a user's function meets an axis that it lacks.
// shows: Heads Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, [[maybe_unused]] const Data<Heads>& per_head) {
  const auto squares = map_elements([](float v) { return v * v; }, lazy(x));
#ifndef FIXED
  eval(squares + per_head);  // mistake
#else
  eval(squares + x);
#endif
}

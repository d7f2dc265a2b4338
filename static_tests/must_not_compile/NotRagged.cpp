// Only a ragged axis has lengths.
// shows: Height
#include <axial/axial.hpp>

#include "axes.hpp"

void example() {
#ifndef FIXED
  zeros(Shape<Batch, Height>{Size<Batch>{2}, Lengths<Height>{5, 3}});  // mistake
#else
  zeros(Shape<Batch, Target>{Size<Batch>{2}, Lengths<Target>{5, 3}});
#endif
}

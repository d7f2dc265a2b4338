// `=` makes a named view show other elements.
// shows: operator=
// says: = does not fill a named view. Write assign(view, value).
#include <axial/axial.hpp>

#include "axes.hpp"

void example(Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  auto first = select(x, Index<Batch>{0});
  first = 0;  // mistake
#else
  auto first = select(x, Index<Batch>{0});
  assign(first, 0);
#endif
}

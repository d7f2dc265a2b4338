// A const tensor has no writable view.
// shows: Batch Time
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time>& x) {
#ifndef FIXED
  const View<float, Host, Batch, Time> view = x;  // mistake
#else
  const View<const float, Host, Batch, Time> view = x;
#endif
}

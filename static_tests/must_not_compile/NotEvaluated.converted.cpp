// An expression is run only by `eval`.
// shows: Expression
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  const Data<Batch, Time, Hidden> y = lazy(x) * 2;  // mistake
#else
  const Data<Batch, Time, Hidden> y = eval(lazy(x) * 2);
#endif
}

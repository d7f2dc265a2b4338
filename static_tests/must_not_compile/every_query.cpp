// A wrong axis in each question to a tensor. Each line has an axis of its own, since an error is reported only once.
// shows: Wrong
#include <axial/core.hpp>

#include "axes.hpp"
#include "wrong_axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
  (void)(size<Wrong<0>>(x));                      // mistake
  (void)(lengths<Wrong<1>>(x));                   // mistake
  (void)(indices<Wrong<2>>(x, Index<Batch>{0}));  // mistake
  (void)(x.span().size<Wrong<55>>());             // mistake
}

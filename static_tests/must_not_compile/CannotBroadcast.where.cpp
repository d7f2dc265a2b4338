// One of three operands must have every axis.
// shows: Target Time
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Tensor<bool, Host, Batch, Target>& keep, const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  where(keep, x, x);  // mistake
#else
  where(any<Target>(keep), x, x);
#endif
}

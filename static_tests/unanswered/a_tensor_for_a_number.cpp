// A reduction of all axes is still a tensor, which may be on a GPU.
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, float& total) {
#ifndef FIXED
  total = sum<AllAxes>(x);
#else
  total = item(sum<AllAxes>(x));
#endif
}

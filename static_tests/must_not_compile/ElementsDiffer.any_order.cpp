// An AnyOrder converts no elements.
// shows: double float
#include <axial/custom.hpp>

#include "axes.hpp"

Data<Batch> score(AnyOrder<const float, Host, Hidden, Batch> x);

void example(const Tensor<double, Host, Batch, Hidden>& x) {
#ifndef FIXED
  score(x);  // mistake
#else
  score(cast<float>(x));
#endif
}

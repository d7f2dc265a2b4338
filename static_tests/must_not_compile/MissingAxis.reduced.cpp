// The result type, the check and the body all name the missing axis.
// shows: Height Batch Hidden
#include <axial/custom.hpp>

#include "axes.hpp"

template <class X>
Reduced<X, Height> pool(const X& x) {
  require_axes<Height>(x);
  return mean<Height>(relu(x));
}

void example(const Data<Batch, Height, Hidden>& image) {
#ifndef FIXED
  const auto y = pool(pool(image));  // mistake
#else
  const auto y = pool(image);
#endif
  const Data<Batch> z = sum<Hidden>(pool(image * y) + y.copy_as_batch_major());
}

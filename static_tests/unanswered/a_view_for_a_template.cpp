// C++ converts nothing while it deduces template arguments. Pass a tensor, or let the function take any `const X&`.
#include <axial/axial.hpp>

#include "axes.hpp"

template <class F>
auto pool(const Data<Batch, Time, F>& x) {
  return mean<Time>(x);
}

void example(const Data<Time, Batch, Hidden>& x) {
#ifndef FIXED
  pool(transpose<Batch, Time, Hidden>(x));
#else
  pool(copy_as_batch_major(x));
#endif
}

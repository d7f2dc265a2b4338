// A view is no `Data`, and a copy would lose the write. A function that writes takes a `View`, to which a tensor
// converts too.
#include <axial/axial.hpp>

#include "axes.hpp"

void example(Data<Batch, Hidden>& x) {
#ifndef FIXED
  const auto clear = [](Data<Hidden>& row) { assign(row, 0); };
  clear(select<Batch>(x, 0));
#else
  const auto clear = [](const View<float, Host, Hidden>& row) { assign(row, 0); };
  clear(select<Batch>(x, 0));
#endif
}

// The header compiles where there is no mdspan, and a call says what to do.
// shows: Batch Hidden
#include <axial/mdspan.hpp>

#include "axes.hpp"

void example(const Data<Batch, Hidden>& x) {
#ifndef FIXED
  to_mdspan(x);  // mistake: NoMdspan
#else
  static_assert(!AXIAL_HAS_MDSPAN);
  x.span();
#endif
}

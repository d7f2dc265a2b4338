// The functions in `std` take plain numbers. Leave the prefix out, or write `axial::`.
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  std::exp(x);
#else
  exp(x);
#endif
}

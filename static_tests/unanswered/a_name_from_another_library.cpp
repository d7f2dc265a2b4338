// [Porting](porting.md) has the names that NumPy and PyTorch use, with those of Axial.
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, const Data<Hidden, Vocab>& weight) {
#ifndef FIXED
  matmul(x, weight);
#else
  dot<Hidden>(x, weight);
#endif
}

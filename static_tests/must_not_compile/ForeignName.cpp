// A name from NumPy or PyTorch. [Porting](porting.md) has many more.
// shows: matmul
// says: there is no function matmul. Write dot<Axis>(a, b).
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, const Data<Hidden, Vocab>& weight) {
#ifndef FIXED
  matmul(x, weight);  // mistake
#else
  dot<Hidden>(x, weight);
#endif
}

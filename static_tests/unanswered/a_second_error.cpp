// A template of yours that deduces axes cannot take the `Invalid` of an earlier mistake. Mend the first error, and
// one that names `Invalid` goes with it.
#include <axial/axial.hpp>

#include "axes.hpp"

template <class F>
auto classify(const Data<Batch, F>& x) {
  return softmax<F>(x);
}

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  classify(mean<Heads>(x));
#else
  classify(mean<Time>(x));
#endif
}

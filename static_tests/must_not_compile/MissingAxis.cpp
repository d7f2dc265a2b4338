// A generic function gets a tensor without an axis that it needs. Its body adds no error about that axis.
// shows: Height Batch Hidden
// computes: the argument [Batch, Hidden] lacks Height, which the function needs
#include <axial/custom.hpp>

#include "axes.hpp"

template <class X>
auto column_means(const X& x, const Data<Hidden, Vocab>& weight) {
  require_axes<Height, Hidden>(x);  // clangd points here
  return mean<Height>(dot<Hidden>(x, weight)) / size<Height>(x);
}

void example(const Data<Batch, Height, Hidden>& image, const Data<Hidden, Vocab>& weight) {
#ifndef FIXED
  relu(column_means(max<Height>(image), weight));  // mistake
#else
  relu(column_means(image, weight));
#endif
}

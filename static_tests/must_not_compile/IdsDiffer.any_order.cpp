// An AnyOrder takes ids into one axis only.
// shows: Vocab Hidden
#include <axial/custom.hpp>

#include "axes.hpp"

void print(AnyOrder<const Index<Vocab>, Host, Batch> words);

void example(const Data<Batch, Hidden>& x, const Data<Hidden, Vocab>& weight) {
#ifndef FIXED
  print(argmax<Hidden>(x));  // mistake
#else
  print(argmax<Vocab>(dot<Hidden>(x, weight)));
#endif
}

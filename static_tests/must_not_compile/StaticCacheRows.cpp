// A static batch has no room for another request.
// shows: Pair
#include <axial/nn.hpp>

#include "axes.hpp"

#ifndef FIXED
struct Pair : Static<2>, BatchRole {};
#else
struct Pair : Dynamic, BatchRole {};
#endif
struct Step : Ragged<Pair>, TimeRole {};

void example(nn::KvCache<float, Host, Pair, Step, Depth>& cache) {
  cache.add_rows(1);  // mistake
}

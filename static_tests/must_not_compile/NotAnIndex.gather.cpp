// Ids are named too.
// shows: int
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Vocab, Hidden>& table, const Tensor<int, Host, Batch>& ids) {
#ifndef FIXED
  gather(table, ids);  // mistake
#else
  gather(table, cast<Index<Vocab>>(ids));
#endif
}

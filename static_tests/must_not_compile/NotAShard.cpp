// Only the batch is split.
// shows: Hidden
#include <axial/distributed.hpp>

#include "axes.hpp"

struct Ranks : Dynamic {};

void example(const dist::Mesh<Ranks>& mesh, const Data<dist::Shard<Batch, Ranks>, Hidden>& x) {
#ifndef FIXED
  (void)all_gather<Hidden>(mesh, x);  // mistake
#else
  (void)all_gather<Batch>(mesh, x);
#endif
}

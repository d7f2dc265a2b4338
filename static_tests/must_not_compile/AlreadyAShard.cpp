// This would add the rows of one rank to other rows of the next.
// shows: Batch
#include <axial/distributed.hpp>

#include "axes.hpp"

struct Ranks : Dynamic {};

void example(const dist::Mesh<Ranks>& mesh, const Data<dist::Shard<Batch, Ranks>, Hidden>& x) {
#ifndef FIXED
  (void)all_reduce(mesh, x);  // mistake
#else
  dist::sum<Batch>(mesh, x);
#endif
}

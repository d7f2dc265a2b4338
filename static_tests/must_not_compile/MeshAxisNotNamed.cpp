// Either axis of the mesh could split the batch.
// shows: Nodes Ranks
#include <axial/distributed.hpp>

#include "axes.hpp"

struct Ranks : Dynamic {};
struct Nodes : Dynamic {};

void example(const dist::Mesh<Nodes, Ranks>& mesh, const Data<Batch, Hidden>& x) {
#ifndef FIXED
  (void)shard<Batch>(mesh, x);  // mistake
#else
  (void)shard<Batch, Nodes>(mesh, x);
#endif
}

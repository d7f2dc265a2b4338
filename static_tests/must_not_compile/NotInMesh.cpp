// The batch is split over the ranks of another mesh.
// shows: Nodes Ranks
#include <axial/distributed.hpp>

#include "axes.hpp"

struct Ranks : Dynamic {};
struct Nodes : Dynamic {};

void example([[maybe_unused]] const dist::Mesh<Ranks>& ranks, [[maybe_unused]] const dist::Mesh<Nodes>& nodes,
             const Data<dist::Shard<Batch, Ranks>>& x) {
#ifndef FIXED
  dist::sum<Batch>(nodes, x);  // mistake
#else
  dist::sum<Batch>(ranks, x);
#endif
}

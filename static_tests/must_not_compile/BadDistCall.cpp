// Only the mesh knows the other ranks.
// shows: BadDistCall
#include <axial/distributed.hpp>

#include "axes.hpp"

struct Ranks : Dynamic {};

void example([[maybe_unused]] const dist::Mesh<Ranks>& mesh, const Data<dist::Shard<Batch, Ranks>>& x) {
#ifndef FIXED
  (void)all_gather<Batch>(x);  // mistake
#else
  (void)all_gather<Batch>(mesh, x);
#endif
}

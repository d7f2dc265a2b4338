// Without its mesh, a form is the ordinary operation.
// shows: Batch
#include <axial/distributed.hpp>

#include "axes.hpp"

struct Ranks : Dynamic {};

void example([[maybe_unused]] const dist::Mesh<Ranks>& mesh, const Data<dist::Shard<Batch, Ranks>>& x) {
#ifndef FIXED
  dist::sum<Batch>(x);  // mistake
#else
  dist::sum<Batch>(mesh, x);
#endif
}

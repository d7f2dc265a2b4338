// Each rank would sum only its own sequences.
// shows: Batch Ranks
#include <axial/distributed.hpp>

#include "axes.hpp"

struct Ranks : Dynamic {};

void example(const dist::Mesh<Ranks>& mesh, const Data<dist::Shard<Batch, Ranks>, Hidden>& x) {
#ifndef FIXED
  sum<Batch>(x);  // mistake
#else
  dist::sum<Batch>(mesh, x);
#endif
}

// Each rank would clip by a norm of its own.
// shows: Vocab Ranks
#include <axial/distributed.hpp>

#include "axes.hpp"

struct Ranks : Dynamic {};

void example(const dist::Mesh<Ranks>& mesh, Data<dist::Shard<Vocab, Ranks>, Hidden>& gradient) {
#ifndef FIXED
  clip_by_global_norm(gradient, 1);  // mistake
#else
  dist::clip_by_global_norm(mesh, gradient, 1);
#endif
}

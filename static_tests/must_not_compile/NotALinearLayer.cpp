// A tensor of weights is no layer.
// shows: Vocab
#include <axial/distributed.hpp>

#include "axes.hpp"

struct Ranks : Dynamic {};

void example(const dist::Mesh<Ranks>& mesh, const Data<dist::Shard<Hidden, Ranks>>& x,
             const Data<dist::Shard<Hidden, Ranks>, Vocab>& weight) {
#ifndef FIXED
  dist::linear(mesh, weight, x);  // mistake
#else
  dist::dot<Hidden>(mesh, x, weight);
#endif
}

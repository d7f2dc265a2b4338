// A layer that is split by its inputs gives each rank one term of a sum.
// shows: Hidden Ranks
#include <axial/distributed.hpp>

#include "axes.hpp"

struct Ranks : Dynamic {};

void example(const dist::Mesh<Ranks>& mesh, const nn::Linear<dist::Shard<Hidden, Ranks>, Vocab>& layer,
             const Data<Batch, dist::Shard<Hidden, Ranks>>& x) {
#ifndef FIXED
  layer(x);  // mistake
#else
  dist::linear(mesh, layer, x);
#endif
}

// A rank that has a part of `Hidden` has only some of the heads.
// shows: Hidden Heads Ranks
#include <axial/distributed.hpp>

#include "axes.hpp"

struct Ranks : Dynamic {};

void example(const Data<Batch, dist::Shard<Hidden, Ranks>>& x) {
#ifndef FIXED
  split<dist::Shard<Hidden, Ranks>, Heads, Depth>(x);  // mistake
#else
  split<dist::Shard<Hidden, Ranks>, dist::Shard<Heads, Ranks>, Depth>(x);
#endif
}

// With the heads innermost, one rank's entries are not consecutive.
// shows: Heads Ranks
#include <axial/distributed.hpp>

#include "axes.hpp"

struct Ranks : Dynamic {};

void example(const Data<dist::Shard<Heads, Ranks>, Depth>& x) {
#ifndef FIXED
  merge<Depth, dist::Shard<Heads, Ranks>>(x);  // mistake
#else
  merge<dist::Shard<Heads, Ranks>, Depth>(x);
#endif
}

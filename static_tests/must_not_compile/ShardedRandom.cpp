// With one seed, all ranks' parts would be alike.
// shows: Vocab Ranks
#include <axial/distributed.hpp>

#include "axes.hpp"

struct Ranks : Dynamic {};

auto example(const dist::Mesh<Ranks>& mesh, [[maybe_unused]] const Shape<dist::Shard<Vocab, Ranks>>& part) {
#ifndef FIXED
  return random_normal(part, 1);  // mistake
#else
  return dist::shard<Vocab>(mesh, random_normal(Shape<Vocab>{}, 1));
#endif
}

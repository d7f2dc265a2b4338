// Each rank would score its own sequences against only its own words.
// shows: Batch Vocab Ranks
#include <axial/distributed.hpp>

#include "axes.hpp"

struct Ranks : Dynamic {};

void example(const dist::Mesh<Ranks>& mesh, const Data<dist::Shard<Batch, Ranks>, Hidden>& x,
             const Data<Hidden, dist::Shard<Vocab, Ranks>>& w) {
#ifndef FIXED
  dot<Hidden>(x, w);  // mistake
#else
  dot<Hidden>(dist::all_gather<Batch>(mesh, x), w);
#endif
}

// Each rank would replace the file with its own part.
// shows: Vocab Ranks
#include <axial/distributed.hpp>

#include "axes.hpp"

struct Ranks : Dynamic {};

void example(const dist::Mesh<Ranks>& mesh, const Data<dist::Shard<Vocab, Ranks>>& x) {
#ifndef FIXED
  save_npy("x.npy", x);  // mistake
#else
  const auto whole = dist::all_gather<Vocab>(mesh, x);
  if (mesh.rank() == 0) save_npy("x.npy", whole);
#endif
}

// Each rank has a part of the logits, and all of the bias.
// shows: Vocab Ranks
#include <axial/distributed.hpp>

#include "axes.hpp"

struct Ranks : Dynamic {};

void example(const dist::Mesh<Ranks>& mesh, const Data<Batch, dist::Shard<Vocab, Ranks>>& logits,
             const Data<Vocab>& bias) {
#ifndef FIXED
  logits + bias;  // mistake
#else
  logits + dist::shard<Vocab>(mesh, bias);
#endif
}

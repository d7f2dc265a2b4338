// The mean over one rank's tokens is not that of the batch.
// shows: Batch Ranks
#include <axial/distributed.hpp>

#include "axes.hpp"

struct Ranks : Dynamic {};

void example(const dist::Mesh<Ranks>& mesh, const Data<dist::Shard<Batch, Ranks>, Vocab>& logits,
             const Labels<Vocab, dist::Shard<Batch, Ranks>>& labels) {
#ifndef FIXED
  cross_entropy(logits, labels);  // mistake
#else
  dist::cross_entropy(mesh, logits, labels);
#endif
}

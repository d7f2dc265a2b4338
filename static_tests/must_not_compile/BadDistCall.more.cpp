// A world names no ranks, and a form needs its axis.
// shows: BadDistCall
#include <axial/distributed.hpp>

#include "axes.hpp"

struct Ranks : Dynamic {};

#ifndef FIXED
void first(const dist::World& world, const Data<dist::Shard<Vocab, Ranks>>& x) {
  dist::mean<Vocab>(world, x);  // mistake
}
void second(const dist::Mesh<Ranks>& mesh, const Data<dist::Shard<Vocab, Ranks>>& x) {
  dist::softmax(mesh, x);  // mistake
}
#else
void example(const dist::Mesh<Ranks>& mesh, const Data<dist::Shard<Vocab, Ranks>>& x) {
  dist::mean<Vocab>(mesh, dist::softmax<Vocab>(mesh, x));
}
#endif

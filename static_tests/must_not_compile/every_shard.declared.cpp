// As every_shard.cpp, for constructors and functions with a declared result. nvcc skips those after another error.
// shows: Ranks
#include <axial/custom.hpp>
#include <axial/distributed.hpp>

#include "axes.hpp"

template <int>
struct Ranks : Dynamic {};
#ifndef FIXED
template <class A, int N>
using Part = dist::Shard<A, Ranks<N>>;
#else
template <class A, int N>
using Part = A;
#endif

inline void takes_whole(const AnyOrder<const float, Host, Vocab>& /*x*/) {}

void example(const SafeTensors& file, const Data<Part<Vocab, 0>>& x, const Shape<Part<Batch, 0>, Time>& batch) {
  save_safetensors("x", {{"x", x}});                   // mistake: ShardedFile
  file.load<Data<Part<Vocab, 1>>>("x");                // mistake: ShardedFile
  file.load<nn::Linear<Hidden, Part<Vocab, 2>>>("x");  // mistake: ShardedFile
  const Shape<Time> longest{batch};                    // mistake: ShardedAxis
  takes_whole(x);                                      // mistake: ShardAndWhole
}

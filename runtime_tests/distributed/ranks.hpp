// What the tests of shards share. Each rank runs all of them.
#pragma once

#include <axial/distributed.hpp>

#include "support/reference.hpp"

using dist::Mesh;
using dist::Shard;

struct Ranks : Dynamic {};
/// A mesh of two axes.
struct Replicas : Dynamic {};
struct Pieces : Dynamic {};

template <class A>
using Of = Shard<A, Ranks>;

/// That of `main`.
const dist::World& world();

inline const Mesh<Ranks>& mesh() {
  static const Mesh<Ranks> all(world());
  return all;
}

/// 2 by 2 for four ranks, 2 by 1 for two, and else 1 by all.
inline const Mesh<Replicas, Pieces>& square() {
  static const Mesh<Replicas, Pieces> all(world(), Size<Replicas>{2 - world().size() % 2});
  return all;
}

/// Three sequences, which no number of ranks but three divides. Four ranks leave one without any.
template <class T = float>
Tensor<T, Host, Batch, Time, Channel> frames(std::uint64_t seed, const Ints& lengths = {5, 2, 3}) {
  return sample<T>(Shape<Batch, Time, Channel>{batch_of(lengths), Size<Channel>{7}}, seed);
}

/// How two tensors with the same axes differ in their shapes or their valid entries, or nothing.
template <class X, class Y>
std::string unlike(const X& found, const Y& expected, double tolerance = 1e-5) {
  static_assert(std::is_same_v<shape_t<X>, shape_t<Y>> && std::is_same_v<element_t<X>, element_t<Y>>);
  if (found.shape() != expected.shape()) return to_string(found.shape()) + " for " + to_string(expected.shape());
  return reference::difference(table(found), table(expected), tolerance);
}

/// Runs a scenario of endings.cpp, and gives the exit status.
int run_ending(const std::string& name, int& argc, char**& argv);

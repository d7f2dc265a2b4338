// A step of decoding with a cache, in either space.
#pragma once

#include "support/cuda/compare.cuh"

struct Turned : Static<8> {};

template <class Space>
using StepCache = nn::KvCache<float, Space, Batch, Time, Heads, Turned>;
template <class Space>
using StepInput = Tensor<float, Space, Batch, Time, Heads, Turned>;

template <class Space>
StepCache<Space> step_cache(int batch, int capacity) {
  return StepCache<Space>({Size<Batch>{batch}, Size<Time>{capacity}});
}

inline StepInput<Host> step_input(const Ints& counts, std::uint64_t seed) {
  return sample(shape_t<StepInput<Host>>{batch_of(counts)}, seed);
}

template <class Space>
StepInput<Space> decode_step(const StepInput<Space>& x, StepCache<Space>& cache) {
  const auto turned = rope<Time, Turned>(x, RopePairs::halves, cache.lengths_tensor());
  cache.append(turned, x);
  return cache.template attend<Turned>(turned);
}

template <class X, class Y>
std::string step_difference(const X& found, const Y& expected) {
  return first_difference(numbers_of(to_vector(found)), numbers_of(to_vector(expected)), tolerance_of<float>);
}

// The decoder of Llama, which is also that of Mistral, Qwen2 and SmolLM2.
#pragma once

#include <axial/distributed.hpp>
#include <vector>

#include "common/ranks.hpp"
#include "config.hpp"

namespace chat {

using Mesh = dist::Mesh<examples::Ranks>;
/// This rank's share of `A`. A process alone has all of it.
template <class A>
using Own = dist::Shard<A, examples::Ranks>;

template <class Space, class In, class Out>
using Linear = nn::QuantizedLinear<In, Out, Space>;
template <class Space>
using Gain = Tensor<float, Space, Hidden>;

template <class Space>
using Ids = Tensor<Index<Vocab>, Space, Batch, Time>;
template <class Space>
using States = Tensor<float, Space, Batch, Time, Hidden>;
template <class Space, class T>
using Cache = nn::KvCache<T, Space, Batch, Time, Own<Heads>, Depth>;

template <class Space>
struct Attention {
  BOOST_HANA_DEFINE_STRUCT(Attention, (Gain<Space>, gain), (Linear<Space, Hidden, Own<Queries>>, query),
                           (Linear<Space, Hidden, Own<Keys>>, key), (Linear<Space, Hidden, Own<Keys>>, value),
                           (Linear<Space, Own<Queries>, Hidden>, output));

  /// `x` follows the `seen` positions of each sequence, which are in the `cache`.
  template <class T>
  States<Space> operator()(const States<Space>& x, const Tensor<std::int64_t, Space, Batch>& seen,
                           Cache<Space, T>& cache, std::int64_t window, const Config& config, const Mesh& mesh) const {
    const auto turned = [&](const auto& z) { return rope<Time, Depth>(z, config.pairs, seen, config.frequencies); };
    const auto y = rms_norm<Hidden>(x, gain, config.epsilon);
    const auto q = turned(split<Own<Queries>, Own<Heads>, Group, Depth>(query(y), config.group, config.depth));
    const auto k = turned(split<Own<Keys>, Own<Heads>, Depth>(key(y), config.depth));
    const auto v = split<Own<Keys>, Own<Heads>, Depth>(value(y), config.depth);
    cache.append(k, v);
    const auto heads = cache.template attend<Depth>(q, sliding_window(window));
    return dist::linear(mesh, output, merge_as<Own<Queries>, Own<Heads>, Group, Depth>(heads));
  }
};

template <class Space>
struct FeedForward {
  BOOST_HANA_DEFINE_STRUCT(FeedForward, (Gain<Space>, gain), (Linear<Space, Hidden, Own<Inner>>, gate),
                           (Linear<Space, Hidden, Own<Inner>>, up), (Linear<Space, Own<Inner>, Hidden>, down));

  template <class X>
  X operator()(const X& x, const Config& config, const Mesh& mesh) const {
    const auto y = rms_norm<Hidden>(x, gain, config.epsilon);
    return dist::linear(mesh, down, gate(y, nn::Activation::silu) * up(y));
  }
};

template <class Space>
struct Layer {
  BOOST_HANA_DEFINE_STRUCT(Layer, (Attention<Space>, attention), (FeedForward<Space>, feed_forward));
};

template <class Space>
struct Model {
  /// If `words` and `output` have one name in the file, they share their weight.
  BOOST_HANA_DEFINE_STRUCT(Model, (Linear<Space, Hidden, Own<Vocab>>, words), (std::vector<Layer<Space>>, layers),
                           (Gain<Space>, gain), (Linear<Space, Hidden, Own<Vocab>>, output));
  Config config;
  Mesh mesh;

  /// Reads `ids`, which follow those in the `caches`. There is a cache for each layer.
  template <class T>
  States<Space> operator()(const Ids<Space>& ids, std::vector<Cache<Space, T>>& caches) const {
    const auto seen = caches.front().lengths_tensor();
    States<Space> x = dist::rows(mesh, words, ids);
    for (std::size_t i = 0; i < layers.size(); ++i) {
      x += layers[i].attention(x, seen, caches[i], config.windows[i], config, mesh);
      if (i + 1 < layers.size()) x += layers[i].feed_forward(x, config, mesh);
    }
    return x;
  }

  /// The scores of this rank's tokens to follow each state. Nothing else needs the last layer's feed-forward part.
  template <class X>
  auto logits(X x) const {
    x += layers.back().feed_forward(x, config, mesh);
    return output(rms_norm<Hidden>(x, gain, config.epsilon));
  }
};

}  // namespace chat

// The decoder of Llama, which is also that of Mistral, Qwen2 and SmolLM2.
#pragma once

#include <axial/reflect.hpp>
#include <vector>

#include "config.hpp"

namespace chat {

template <class Space, class In, class Out>
using Linear = nn::QuantizedLinear<In, Out, Space>;
template <class Space>
using Gain = Tensor<float, Space, Hidden>;

template <class Space>
using Ids = Tensor<Index<Vocab>, Space, Batch, Time>;
template <class Space>
using States = Tensor<float, Space, Batch, Time, Hidden>;
template <class Space, class T>
using Cache = nn::KvCache<T, Space, Batch, Time, Heads, Depth>;

template <class Space>
struct Attention {
  BOOST_HANA_DEFINE_STRUCT(Attention, (Gain<Space>, gain), (Linear<Space, Hidden, Queries>, query),
                           (Linear<Space, Hidden, Keys>, key), (Linear<Space, Hidden, Keys>, value),
                           (Linear<Space, Queries, Hidden>, output));

  /// `x` follows the `seen` positions of each sequence, which are in the `cache`.
  template <class T>
  States<Space> operator()(const States<Space>& x, const Tensor<std::int64_t, Space, Batch>& seen,
                           Cache<Space, T>& cache, std::int64_t window, const Config& config) const {
    const auto turned = [&](const auto& z) { return rope<Time, Depth>(z, config.pairs, seen, config.frequencies); };
    const auto y = rms_norm<Hidden>(x, gain, config.epsilon);
    const auto q = turned(split<Queries, Heads, Group, Depth>(query(y), config.heads, config.group));
    const auto k = turned(split<Keys, Heads, Depth>(key(y), config.heads));
    const auto v = split<Keys, Heads, Depth>(value(y), config.heads);
    cache.append(k, v);
    return output(merge_as<Queries, Heads, Group, Depth>(cache.template attend<Depth>(q, sliding_window(window))));
  }
};

template <class Space>
struct FeedForward {
  BOOST_HANA_DEFINE_STRUCT(FeedForward, (Gain<Space>, gain), (Linear<Space, Hidden, Inner>, gate),
                           (Linear<Space, Hidden, Inner>, up), (Linear<Space, Inner, Hidden>, down));

  template <class X>
  X operator()(const X& x, const Config& config) const {
    const auto y = rms_norm<Hidden>(x, gain, config.epsilon);
    return down(gate(y, nn::Activation::silu) * up(y));
  }
};

template <class Space>
struct Layer {
  BOOST_HANA_DEFINE_STRUCT(Layer, (Attention<Space>, attention), (FeedForward<Space>, feed_forward));
};

template <class Space>
struct Model {
  /// If `words` and `output` have one name in the file, they share their weight.
  BOOST_HANA_DEFINE_STRUCT(Model, (Linear<Space, Hidden, Vocab>, words), (std::vector<Layer<Space>>, layers),
                           (Gain<Space>, gain), (Linear<Space, Hidden, Vocab>, output));
  Config config;

  /// Reads `ids`, which follow those in the `caches`. There is a cache for each layer.
  template <class T>
  States<Space> operator()(const Ids<Space>& ids, std::vector<Cache<Space, T>>& caches) const {
    const auto seen = caches.front().lengths_tensor();
    States<Space> x = words.rows(ids);
    for (std::size_t i = 0; i < layers.size(); ++i) {
      x += layers[i].attention(x, seen, caches[i], config.windows[i], config);
      if (i + 1 < layers.size()) x += layers[i].feed_forward(x, config);
    }
    return x;
  }

  /// The scores of the token that follows each state. Nothing else needs the last layer's feed-forward part.
  template <class X>
  auto logits(X x) const {
    x += layers.back().feed_forward(x, config);
    return output(rms_norm<Hidden>(x, gain, config.epsilon));
  }
};

}  // namespace chat

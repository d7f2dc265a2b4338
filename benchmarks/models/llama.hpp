// A decoder with the sizes of Llama 3.2 1B.
#pragma once

#include <axial/reflect.hpp>

namespace llama {

using namespace axial;

struct Vocab : Static<128256> {};
struct Hidden : Static<2048>, FeatureRole {};
/// Each head of keys and values serves a group of queries.
struct Heads : Static<8> {};
struct Group : Static<4> {};
struct Depth : Static<64> {};
struct Keys : Static<512>, FeatureRole {};
struct Inner : Static<8192>, FeatureRole {};

template <class Space>
using Cache = nn::KvCache<BFloat16, Space, Batch, Time, Heads, Depth>;
template <class Space>
using States = Tensor<BFloat16, Space, Batch, Time, Hidden>;
template <class Space, class In, class Out>
using Linear = nn::LinearWithoutBias<In, Out, BFloat16, Space>;

template <class Space>
struct Layer {
  BOOST_HANA_DEFINE_STRUCT(Layer,  //
                           (Tensor<BFloat16, Space, Hidden>, attention_gain), (Linear<Space, Hidden, Hidden>, query),
                           (Linear<Space, Hidden, Keys>, key), (Linear<Space, Hidden, Keys>, value),
                           (Linear<Space, Hidden, Hidden>, output),  //
                           (Tensor<BFloat16, Space, Hidden>, gain), (Linear<Space, Hidden, Inner>, gate),
                           (Linear<Space, Hidden, Inner>, expand), (Linear<Space, Inner, Hidden>, contract));

  void add_to(States<Space>& x, const Tensor<std::int64_t, Space, Batch>& seen, Cache<Space>& cache) const {
    const auto turned = [&](const auto& heads) { return rope<Time, Depth>(heads, RopePairs::halves, seen, 5e5); };
    auto y = rms_norm<Hidden>(x, attention_gain);
    cache.append(turned(split<Keys, Heads, Depth>(key(y))), split<Keys, Heads, Depth>(value(y)));
    x += output(merge_as<Hidden, Heads, Group, Depth>(
        cache.template attend<Depth>(turned(split<Hidden, Heads, Group, Depth>(query(y))))));
    y = rms_norm<Hidden>(x, gain);
    x += contract(gate(y, nn::Activation::silu) * expand(y));
  }
};

template <class Space>
struct Model {
  using Ids = Tensor<Index<Vocab>, Space, Batch, Time>;

  BOOST_HANA_DEFINE_STRUCT(Model, (Tensor<BFloat16, Space, Vocab, Hidden>, words), (std::vector<Layer<Space>>, layers),
                           (Tensor<BFloat16, Space, Hidden>, gain), (Linear<Space, Hidden, Vocab>, logits));

  std::vector<Cache<Space>> make_caches(std::int64_t batch, std::int64_t capacity) const {
    std::vector<Cache<Space>> caches(layers.size());
    for (Cache<Space>& cache : caches) cache = Cache<Space>({Size<Batch>{batch}, Size<Time>{capacity}});
    return caches;
  }

  /// The logits of the token after `ids`, which follow those in the `caches`.
  Tensor<BFloat16, Space, Batch, Vocab> operator()(const Ids& ids, std::vector<Cache<Space>>& caches) const {
    const auto seen = caches.front().lengths_tensor();
    States<Space> x = gather(words, ids);
    for (std::size_t i = 0; i < layers.size(); ++i) layers[i].add_to(x, seen, caches[i]);
    return logits(rms_norm<Hidden>(last<Time>(x), gain));
  }
};

}  // namespace llama

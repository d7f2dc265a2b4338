// BERT-base, for a padded batch and for a packed one.
#pragma once

#include <axial/reflect.hpp>

namespace bert {

using namespace axial;

struct Vocab : Static<30522> {};
struct Position : Static<512> {};
struct Hidden : Static<768>, FeatureRole {};
struct Heads : Static<12> {};
struct Depth : Static<64> {};
struct Inner : Static<3072>, FeatureRole {};

template <class Space>
struct Norm {
  BOOST_HANA_DEFINE_STRUCT(Norm, (Tensor<BFloat16, Space, Hidden>, weight), (Tensor<BFloat16, Space, Hidden>, bias));

  template <class X>
  X operator()(X x) const {
    return layer_norm<Hidden>(std::move(x), weight, bias);
  }
};

template <class Space>
struct Layer {
  template <class In, class Out>
  using Linear = nn::Linear<In, Out, BFloat16, Space>;

  BOOST_HANA_DEFINE_STRUCT(Layer,  //
                           (Linear<Hidden, Hidden>, query), (Linear<Hidden, Hidden>, key),
                           (Linear<Hidden, Hidden>, value), (Linear<Hidden, Hidden>, output),
                           (Norm<Space>, attention_norm),  //
                           (Linear<Hidden, Inner>, expand), (Linear<Inner, Hidden>, contract),
                           (Norm<Space>, output_norm));

  /// The tokens lie along `Along`, and attention gets the `options`.
  template <class Along, class X, class... Options>
  X along(const X& x, Options... options) const {
    using Key = Prime<Along>;
    const auto q = split<Hidden, Heads, Depth>(query(x));
    const auto k = rename<Along, Key>(split<Hidden, Heads, Depth>(key(x)));
    const auto v = rename<Along, Key>(split<Hidden, Heads, Depth>(value(x)));
    const X y = attention_norm(x + output(merge_as<Hidden, Heads, Depth>(attention<Key, Depth>(q, k, v, options...))));
    return output_norm(y + contract(expand(y, nn::Activation::gelu)));
  }
};

template <class Space>
struct Model {
  using Ids = Tensor<Index<Vocab>, Space, Batch, Time>;
  using States = Tensor<BFloat16, Space, Batch, Time, Hidden>;

  BOOST_HANA_DEFINE_STRUCT(Model, (Tensor<BFloat16, Space, Vocab, Hidden>, words),
                           (Tensor<BFloat16, Space, Position, Hidden>, positions), (Norm<Space>, norm),
                           (std::vector<Layer<Space>>, layers));

  States embed(const Ids& ids) const {
    return norm(gather(words, ids) + slice_as<Position, Time>(positions, 0, size<Time>(ids)));
  }

  States padded(const Ids& ids) const {
    States x = embed(ids);
    for (const auto& layer : layers) x = layer.template along<Time>(x);
    return x;
  }

  States packed(const Ids& ids) const {
    auto x = copy_time_flattened(embed(ids));
    for (const auto& layer : layers) x = layer.template along<Packed<Batch, Time>>(x, within_sequences);
    return copy_time_unflattened(x);
  }
};

}  // namespace bert

// all-MiniLM-L6-v2 and its like: a BERT encoder, pooling and normalisation.
#pragma once

#include <axial/reflect.hpp>
#include <vector>

namespace minilm {

using namespace axial;

struct Vocab : Dynamic {};
struct Position : Dynamic {};
struct Segment : Static<2> {};
struct Hidden : Static<384>, FeatureRole {};
struct Heads : Static<12> {};
struct Depth : Static<32> {};
struct Inner : Static<1536>, FeatureRole {};
using Key = Prime<Time>;

/// The sizes of all-MiniLM-L6-v2 that are in its weights, not in the types.
inline Shape<Vocab, Position> published_sizes() { return {Size<Vocab>{30522}, Size<Position>{512}}; }

enum class Pooling { mean, max, first, last };

/// What differs between the models of this size, beside their weights. The defaults are all-MiniLM-L6-v2's.
struct Variant {
  nn::Activation activation = nn::Activation::gelu;
  double epsilon = 1e-12;
  Pooling pooling = Pooling::mean;
  bool normalizes = true;
};

template <class Space, class T>
using States = Tensor<T, Space, Batch, Time, Hidden>;

template <class Space, class T>
struct Norm {
  BOOST_HANA_DEFINE_STRUCT(Norm, (Tensor<T, Space, Hidden>, weight), (Tensor<T, Space, Hidden>, bias));

  States<Space, T> operator()(States<Space, T> x, const Variant& variant) const {
    return layer_norm<Hidden>(std::move(x), weight, bias, variant.epsilon);
  }
};

template <class Space, class T>
struct Layer {
  template <class In, class Out>
  using Linear = nn::Linear<In, Out, T, Space>;

  BOOST_HANA_DEFINE_STRUCT(Layer,  //
                           (Linear<Hidden, Hidden>, query), (Linear<Hidden, Hidden>, key),
                           (Linear<Hidden, Hidden>, value), (Linear<Hidden, Hidden>, output),
                           (Norm<Space, T>, attention_norm),  //
                           (Linear<Hidden, Inner>, expand), (Linear<Inner, Hidden>, contract),
                           (Norm<Space, T>, output_norm));

  States<Space, T> operator()(const States<Space, T>& x, const Variant& variant) const {
    const NameScope scope("layer");
    return feed_forward(attend(x, variant), variant);
  }

  States<Space, T> attend(const States<Space, T>& x, const Variant& variant = {}) const {
    const NameScope scope("self-attention");
    const auto q = split<Hidden, Heads, Depth>(query(x));
    const auto k = rename<Time, Key>(split<Hidden, Heads, Depth>(key(x)));
    const auto v = rename<Time, Key>(split<Hidden, Heads, Depth>(value(x)));
    return attention_norm(x + output(merge_as<Hidden, Heads, Depth>(attention<Key, Depth>(q, k, v))), variant);
  }

  States<Space, T> feed_forward(const States<Space, T>& x, const Variant& variant) const {
    const NameScope scope("feed-forward");
    return output_norm(x + contract(expand(x, variant.activation)), variant);
  }
};

template <class Space, class T>
Tensor<T, Space, Batch, Hidden> pool(const States<Space, T>& x, Pooling pooling) {
  if (pooling == Pooling::first) return select(x, Index<Time>{0});
  if (pooling == Pooling::last) return last<Time>(x);
  return pooling == Pooling::max ? max<Time>(x) : mean<Time>(x);
}

template <class Space, class T = float>
struct Model {
  BOOST_HANA_DEFINE_STRUCT(Model,                                            //
                           (Tensor<T, Space, Vocab, Hidden>, words),         //
                           (Tensor<T, Space, Position, Hidden>, positions),  //
                           (Tensor<T, Space, Segment, Hidden>, segments),    //
                           (Norm<Space, T>, norm), (std::vector<Layer<Space, T>>, layers));

  States<Space, T> embed(const Tensor<Index<Vocab>, Space, Batch, Time>& ids, const Variant& variant) const {
    const NameScope scope("embeddings");
    const auto segment = select(segments, Index<Segment>{0});
    return norm(gather(words, ids) + segment + slice_as<Position, Time>(positions, 0, size<Time>(ids)), variant);
  }

  Tensor<T, Space, Batch, Hidden> operator()(const Tensor<Index<Vocab>, Space, Batch, Time>& ids,
                                             const Variant& variant = {}) const {
    auto x = embed(ids, variant);
    for (const auto& layer : layers) x = layer(x, variant);
    const NameScope scope("pooling");
    auto pooled = pool(x, variant.pooling);
    return variant.normalizes ? l2_normalize<Hidden>(std::move(pooled)) : pooled;
  }
};

}  // namespace minilm

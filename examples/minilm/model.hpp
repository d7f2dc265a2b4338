// all-MiniLM-L6-v2: a BERT encoder, mean pooling and normalisation.
#pragma once

#include <axial/reflect.hpp>
#include <vector>

namespace minilm {

using namespace axial;

struct Vocab : Dynamic {};
struct Position : Static<512> {};
struct Segment : Static<2> {};
struct Hidden : Static<384>, FeatureRole {};
struct Heads : Static<12> {};
struct Depth : Static<32> {};
struct Inner : Static<1536>, FeatureRole {};
using Key = Prime<Time>;

template <class Space, class T>
using States = Tensor<T, Space, Batch, Time, Hidden>;

template <class Space, class T>
struct Norm {
  BOOST_HANA_DEFINE_STRUCT(Norm, (Tensor<T, Space, Hidden>, weight), (Tensor<T, Space, Hidden>, bias));

  States<Space, T> operator()(States<Space, T> x) const {
    return layer_norm<Hidden>(std::move(x), weight, bias, 1e-12);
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

  States<Space, T> operator()(const States<Space, T>& x) const {
    const NameScope scope("layer");
    return feed_forward(attend(x));
  }

  States<Space, T> attend(const States<Space, T>& x) const {
    const NameScope scope("self-attention");
    const auto q = split<Hidden, Heads, Depth>(query(x));
    const auto k = rename<Time, Key>(split<Hidden, Heads, Depth>(key(x)));
    const auto v = rename<Time, Key>(split<Hidden, Heads, Depth>(value(x)));
    return attention_norm(x + output(merge_as<Hidden, Heads, Depth>(attention<Key, Depth>(q, k, v))));
  }

  States<Space, T> feed_forward(const States<Space, T>& x) const {
    const NameScope scope("feed-forward");
    return output_norm(x + contract(expand(x, nn::Activation::gelu)));
  }
};

template <class Space, class T = float>
struct Model {
  BOOST_HANA_DEFINE_STRUCT(Model,                                            //
                           (Tensor<T, Space, Vocab, Hidden>, words),         //
                           (Tensor<T, Space, Position, Hidden>, positions),  //
                           (Tensor<T, Space, Segment, Hidden>, segments),    //
                           (Norm<Space, T>, norm), (std::vector<Layer<Space, T>>, layers));

  States<Space, T> embed(const Tensor<Index<Vocab>, Space, Batch, Time>& ids) const {
    const NameScope scope("embeddings");
    const auto segment = select(segments, Index<Segment>{0});
    return norm(gather(words, ids) + segment + slice_as<Position, Time>(positions, 0, size<Time>(ids)));
  }

  Tensor<T, Space, Batch, Hidden> operator()(const Tensor<Index<Vocab>, Space, Batch, Time>& ids) const {
    auto x = embed(ids);
    for (const auto& layer : layers) x = layer(x);
    const NameScope scope("pooling");
    return l2_normalize<Hidden>(mean<Time>(x));
  }
};

}  // namespace minilm

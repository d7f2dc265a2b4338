// all-MiniLM-L6-v2: a BERT encoder, mean pooling and normalisation.
#pragma once

#include <axial/nn.hpp>
#include <vector>

namespace minilm {

using namespace axial;

struct Vocab : Dynamic {};
struct Position : Static<512> {};
struct Hidden : Static<384>, FeatureRole {};
struct Heads : Static<12> {};
struct Depth : Static<32> {};
struct Inner : Static<1536>, FeatureRole {};
using Key = Prime<Time>;

template <class Space>
using States = Tensor<float, Space, Batch, Time, Hidden>;

template <class Space>
struct Norm {
  Tensor<float, Space, Hidden> gain, bias;

  States<Space> operator()(States<Space> x) const { return layer_norm<Hidden>(std::move(x), gain, bias, 1e-12); }
};

template <class Space>
struct Layer {
  nn::Linear<Hidden, Hidden, float, Space> query, key, value, output;
  nn::Linear<Hidden, Inner, float, Space> expand;
  nn::Linear<Inner, Hidden, float, Space> contract;
  Norm<Space> attention_norm, output_norm;

  States<Space> operator()(const States<Space>& x) const {
    const auto q = split<Hidden, Heads, Depth>(query(x));
    const auto k = rename<Time, Key>(split<Hidden, Heads, Depth>(key(x)));
    const auto v = rename<Time, Key>(split<Hidden, Heads, Depth>(value(x)));
    const auto y = attention_norm(x + output(merge_as<Hidden, Heads, Depth>(attention<Key, Depth>(q, k, v))));
    return output_norm(y + contract(expand(y, nn::Activation::gelu)));
  }
};

template <class Space>
struct Model {
  Tensor<float, Space, Vocab, Hidden> words;
  Tensor<float, Space, Position, Hidden> positions;
  Tensor<float, Space, Hidden> segment;
  Norm<Space> norm;
  std::vector<Layer<Space>> layers;

  Tensor<float, Space, Batch, Hidden> operator()(const Tensor<Index<Vocab>, Space, Batch, Time>& ids) const {
    auto x = norm(gather(words, ids) + segment + slice_as<Position, Time>(positions, 0, size<Time>(ids)));
    for (const auto& layer : layers) x = layer(x);
    return l2_normalize<Hidden>(mean<Time>(x));
  }
};

}  // namespace minilm

// A pre-norm transformer that reads a word's letters, and writes its phonemes.
#pragma once

#include <axial/distributed.hpp>
#include <axial/reflect.hpp>
#include <vector>

#include "axes.hpp"

namespace train {

template <class Space, class In, class Out>
using Linear = nn::Linear<In, Out, float, Space>;

template <class Space>
using Projection = nn::LinearWithoutBias<Hidden, Hidden, float, Space>;

template <class Space>
struct Norm {
  BOOST_HANA_DEFINE_STRUCT(Norm, (Tensor<float, Space, Hidden>, weight), (Tensor<float, Space, Hidden>, bias));

  template <class X>
  auto operator()(const X& x) const {
    return layer_norm<Hidden>(x, weight, bias);
  }
};

template <class X>
auto heads(X x) {
  return split<Hidden, Heads, Depth>(std::move(x));
}

template <class Space>
struct Attention {
  BOOST_HANA_DEFINE_STRUCT(Attention, (Norm<Space>, norm), (Projection<Space>, query), (Projection<Space>, key),
                           (Projection<Space>, value), (Linear<Space, Hidden, Hidden>, output));

  /// Each entry along `A` attends to the entries of its own sequence.
  template <class A, class X, class... Options>
  X among(const X& x, Options... options) const {
    const auto y = norm(x);
    const auto k = rename<A, Prime<A>>(heads(key(y)));
    const auto v = rename<A, Prime<A>>(heads(value(y)));
    return joined(attention<Prime<A>, Depth>(heads(query(y)), k, v, within_sequences, options...));
  }

  /// Each entry attends to keys along `A`.
  template <class A, class X, class Keys, class... Options>
  X across(const X& x, const Keys& k, const Keys& v, Options... options) const {
    return joined(attention<A, Depth>(heads(query(norm(x))), k, v, options...));
  }

  template <class X>
  auto joined(X x) const {
    return output(merge_as<Hidden, Heads, Depth>(std::move(x)));
  }
};

template <class Space>
struct FeedForward {
  BOOST_HANA_DEFINE_STRUCT(FeedForward, (Norm<Space>, norm), (Linear<Space, Hidden, Inner>, expand),
                           (Linear<Space, Inner, Hidden>, contract));

  template <class X>
  X operator()(const X& x) const {
    return contract(expand(norm(x), nn::Activation::gelu));
  }
};

template <class Space, class Kind>
struct Embedding {
  BOOST_HANA_DEFINE_STRUCT(Embedding, (Tensor<float, Space, Kind, Hidden>, symbols),
                           (Tensor<float, Space, Position, Hidden>, positions));

  template <class A>
  Tensor<float, Space, Packed<Words, A>, Hidden> operator()(const Tensor<Index<Kind>, Space, Words, A>& ids) const {
    return copy_time_flattened(gather(symbols, ids) + slice_as<Position, A>(positions, 0, size<A>(ids)));
  }
};

template <class Space>
using Letters = Tensor<Index<Letter>, Space, Words, Spelling>;
template <class Space>
using Phonemes = Tensor<Index<Phoneme>, Space, Words, Time>;
template <class Space>
using Encoded = Tensor<float, Space, AllLetters, Hidden>;

template <class Space>
struct EncoderLayer {
  BOOST_HANA_DEFINE_STRUCT(EncoderLayer, (Attention<Space>, self), (FeedForward<Space>, feed_forward));
};

template <class Space>
struct Encoder {
  BOOST_HANA_DEFINE_STRUCT(Encoder, (Embedding<Space, Letter>, embedding), (std::vector<EncoderLayer<Space>>, layers),
                           (Norm<Space>, norm));

  Encoded<Space> operator()(const Letters<Space>& letters) const {
    auto x = embedding(letters);
    for (const auto& layer : layers) {
      x = x + layer.self.template among<AllLetters>(x);
      x = x + layer.feed_forward(x);
    }
    return norm(x);
  }
};

template <class Space>
struct DecoderLayer {
  BOOST_HANA_DEFINE_STRUCT(DecoderLayer, (Attention<Space>, self), (Attention<Space>, cross),
                           (FeedForward<Space>, feed_forward));
};

template <class Space>
struct Decoder {
  BOOST_HANA_DEFINE_STRUCT(Decoder, (Embedding<Space, Phoneme>, embedding), (std::vector<DecoderLayer<Space>>, layers),
                           (Norm<Space>, norm), (Linear<Space, Hidden, Phoneme>, logits));

  /// The logits of what follows each of the `phonemes`.
  Tensor<float, Space, AllPhonemes, Phoneme> operator()(const Phonemes<Space>& phonemes,
                                                        const Encoded<Space>& word) const {
    auto x = embedding(phonemes);
    for (const auto& layer : layers) {
      x = x + layer.self.template among<AllPhonemes>(x, causal<AllPhonemes>);
      const auto k = heads(layer.cross.key(word)), v = heads(layer.cross.value(word));
      x = x + layer.cross.template across<AllLetters>(x, k, v, within_sequences);
      x = x + layer.feed_forward(x);
    }
    return logits(norm(x));
  }
};

template <class Space>
struct Model {
  BOOST_HANA_DEFINE_STRUCT(Model, (Encoder<Space>, encoder), (Decoder<Space>, decoder));
};

/// The mean over all phonemes of the batch on all ranks, and the boundary after each word.
template <class Space>
Tensor<float, Space> loss_of(const dist::Mesh<Ranks>& mesh, const Model<Space>& model, const Letters<Space>& letters,
                             const Phonemes<Space>& phonemes, double smoothing) {
  const auto logits = model.decoder(pad<Time>(phonemes, 1, 0, boundary), model.encoder(letters));
  return dist::cross_entropy(mesh, logits, copy_time_flattened(pad<Time>(phonemes, 0, 1, boundary)), smoothing);
}

Model<Host> untrained_model(const Alphabets& alphabets, std::uint64_t seed);

}  // namespace train

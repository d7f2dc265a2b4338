// whisper-tiny: an encoder of 30 seconds of audio, and a decoder of text.
#pragma once

#include <axial/reflect.hpp>
#include <vector>

#include "axes.hpp"

namespace whisper {

template <class Space, class T, class In, class Out>
using Linear = nn::Linear<In, Out, T, Space>;

template <class Space, class T>
struct Norm {
  BOOST_HANA_DEFINE_STRUCT(Norm, (Tensor<T, Space, Hidden>, weight), (Tensor<T, Space, Hidden>, bias));

  template <class X>
  auto operator()(const X& x) const {
    return layer_norm<Hidden>(x, weight, bias);
  }
};

template <class Space, class T>
struct Attention {
  BOOST_HANA_DEFINE_STRUCT(Attention, (Norm<Space, T>, norm), (Linear<Space, T, Hidden, Hidden>, query),
                           (nn::LinearWithoutBias<Hidden, Hidden, T, Space>, key),
                           (Linear<Space, T, Hidden, Hidden>, value), (Linear<Space, T, Hidden, Hidden>, output));

  template <class X>
  auto joined(X heads) const {
    return output(merge_as<Hidden, Heads, Depth>(std::move(heads)));
  }
};

template <class X>
auto heads(X x) {
  return split<Hidden, Heads, Depth>(std::move(x));
}

template <class Space, class T>
struct FeedForward {
  BOOST_HANA_DEFINE_STRUCT(FeedForward, (Norm<Space, T>, norm), (Linear<Space, T, Hidden, Inner>, expand),
                           (Linear<Space, T, Inner, Hidden>, contract));

  template <class X>
  void add_to(X& x) const {
    const NameScope scope("feed-forward");
    x += contract(expand(norm(x), nn::Activation::gelu));
  }
};

template <class Space, class T>
using Encoded = Tensor<T, Space, Batch, Audio, Hidden>;

template <class Space, class T>
struct EncoderLayer {
  BOOST_HANA_DEFINE_STRUCT(EncoderLayer, (Attention<Space, T>, self), (FeedForward<Space, T>, feed_forward));

  void attend(Encoded<Space, T>& x) const {
    const NameScope scope("self-attention");
    const auto y = self.norm(x);
    const auto k = rename<Audio, Prime<Audio>>(heads(self.key(y)));
    const auto v = rename<Audio, Prime<Audio>>(heads(self.value(y)));
    x += self.joined(attention<Prime<Audio>, Depth>(heads(self.query(y)), k, v));
  }

  Encoded<Space, T> operator()(Encoded<Space, T> x) const {
    const NameScope scope("layer");
    attend(x);
    feed_forward.add_to(x);
    return x;
  }
};

template <class Space, class T, class In>
struct Filter {
  BOOST_HANA_DEFINE_STRUCT(Filter, (Tensor<T, Space, Hidden, In, Taps>, weight), (Tensor<T, Space, Hidden>, bias));
};

template <class Space, class T>
struct Encoder {
  BOOST_HANA_DEFINE_STRUCT(Encoder, (Filter<Space, T, Mel>, conv1), (Filter<Space, T, Prime<Hidden>>, conv2),
                           (Tensor<T, Space, Audio, Hidden>, positions), (std::vector<EncoderLayer<Space, T>>, layers),
                           (Norm<Space, T>, norm));

  Encoded<Space, T> operator()(const Tensor<T, Space, Batch, Frame, Mel>& features) const {
    const NameScope scope("encoder");
    using Halving = Sliding<Frame, Taps, 2, SamePadding>;
    const auto fine = gelu(conv<Mel, SlidingSame<Frame, Taps>>(features, conv1.weight, conv1.bias));
    auto x = rename<Halving::Out, Audio>(gelu(conv<Hidden, Halving>(fine, conv2.weight, conv2.bias))) + positions;
    for (const auto& layer : layers) x = layer(std::move(x));
    return norm(x);
  }
};

/// What one layer of the decoder keeps between steps. All hypotheses hear the same audio, so that has no `Beam`.
template <class Space, class T>
struct Memory {
  Tensor<T, Space, Batch, Heads, Audio, Depth> keys, values;
  nn::KvCache<T, Space, Batch, Beam, Time, Heads, Depth> text;
};

template <class Space, class T>
using Text = Tensor<T, Space, Time, Batch, Beam, Hidden>;

template <class Space, class T>
struct DecoderLayer {
  BOOST_HANA_DEFINE_STRUCT(DecoderLayer, (Attention<Space, T>, self), (Attention<Space, T>, cross),
                           (FeedForward<Space, T>, feed_forward));

  Memory<Space, T> listen(const Encoded<Space, T>& audio, std::int64_t beams) const {
    const NameScope scope("keys and values");
    return {copy_move_axis<Heads, 1>(heads(cross.key(audio))), copy_move_axis<Heads, 1>(heads(cross.value(audio))),
            decltype(Memory<Space, T>::text)({audio.shape(), Size<Beam>{beams}, Size<Time>{static_size_v<Position>}})};
  }

  void recall(Text<Space, T>& x, Memory<Space, T>& memory) const {
    const NameScope scope("self-attention");
    const auto y = self.norm(x);
    memory.text.append(heads(self.key(y)), heads(self.value(y)));
    x += self.joined(memory.text.template attend<Depth>(heads(self.query(y))));
  }

  void hear(Text<Space, T>& x, const Memory<Space, T>& memory) const {
    const NameScope scope("cross-attention");
    x += cross.joined(attention<Audio, Depth>(heads(cross.query(cross.norm(x))), memory.keys, memory.values));
  }

  Text<Space, T> operator()(Text<Space, T> x, Memory<Space, T>& memory) const {
    const NameScope scope("layer");
    recall(x, memory);
    hear(x, memory);
    feed_forward.add_to(x);
    return x;
  }
};

template <class Space, class T>
struct Decoder {
  BOOST_HANA_DEFINE_STRUCT(Decoder, (Tensor<T, Space, Vocab, Hidden>, words),
                           (Tensor<T, Space, Position, Hidden>, positions),
                           (std::vector<DecoderLayer<Space, T>>, layers), (Norm<Space, T>, norm),
                           (nn::LinearWithoutBias<Hidden, Vocab, T, Space>, logits));

  std::vector<Memory<Space, T>> listen(const Encoded<Space, T>& audio, std::int64_t beams) const {
    std::vector<Memory<Space, T>> memory;
    for (const auto& layer : layers) memory.push_back(layer.listen(audio, beams));
    return memory;
  }

  /// The logits of the token after `tokens`, which follow those in `memory`.
  Tensor<T, Space, Batch, Beam, Vocab> operator()(const Tensor<Index<Vocab>, Space, Time, Batch, Beam>& tokens,
                                                  std::vector<Memory<Space, T>>& memory) const {
    const NameScope scope("decoder");
    const std::int64_t seen = size<Time>(memory.front().text.shape());
    auto x = gather(words, tokens) + slice_as<Position, Time>(positions, seen, seen + size<Time>(tokens));
    for (std::size_t i = 0; i < layers.size(); ++i) x = layers[i](std::move(x), memory[i]);
    return logits(norm(last<Time>(x)));
  }
};

template <class Space, class T = float>
struct Model {
  BOOST_HANA_DEFINE_STRUCT(Model, (Encoder<Space, T>, encoder), (Decoder<Space, T>, decoder));
};

}  // namespace whisper

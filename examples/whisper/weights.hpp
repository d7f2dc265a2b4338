// Reads the published weights from a safetensors file, into any space.
#pragma once

#include <axial/io.hpp>

#include "model.hpp"

namespace whisper {

template <class Space>
class Loader {
 public:
  explicit Loader(const std::string& path) : file_(path) {}

  Model<Space> model() const { return {encoder("model.encoder."), decoder("model.decoder.")}; }

 private:
  template <class... Axes>
  Tensor<float, Space, Axes...> tensor(const std::string& name) const {
    return file_.load<Tensor<float, Space, Axes...>>(name);
  }

  Norm<Space> norm(const std::string& name) const {
    return {tensor<Hidden>(name + ".weight"), tensor<Hidden>(name + ".bias")};
  }

  template <class In, class Out>
  Linear<Space, In, Out> linear(const std::string& name) const {
    const auto weight = tensor<Out, std::conditional_t<std::is_same_v<In, Out>, Prime<In>, In>>(name + ".weight");
    if (!file_.contains(name + ".bias")) return Linear<Space, In, Out>(weight);
    return {weight, tensor<Out>(name + ".bias")};
  }

  Attention<Space> attention(const std::string& name) const {
    return {norm(name + "_layer_norm"), linear<Hidden, Hidden>(name + ".q_proj"),
            linear<Hidden, Hidden>(name + ".k_proj"), linear<Hidden, Hidden>(name + ".v_proj"),
            linear<Hidden, Hidden>(name + ".out_proj")};
  }

  FeedForward<Space> feed_forward(const std::string& name) const {
    return {norm(name + "final_layer_norm"), linear<Hidden, Inner>(name + "fc1"), linear<Inner, Hidden>(name + "fc2")};
  }

  template <class Load>
  auto layers(const std::string& name, Load load) const {
    std::vector<decltype(load(name))> found;
    const auto next = [&] { return name + "layers." + std::to_string(found.size()) + "."; };
    do {
      found.push_back(load(next()));
    } while (file_.contains(next() + "fc1.weight"));
    return found;
  }

  Encoder<Space> encoder(const std::string& name) const {
    return {tensor<Hidden, Mel, Taps>(name + "conv1.weight"),
            tensor<Hidden, Prime<Hidden>, Taps>(name + "conv2.weight"),
            tensor<Hidden>(name + "conv1.bias"),
            tensor<Hidden>(name + "conv2.bias"),
            tensor<Audio, Hidden>(name + "embed_positions.weight"),
            layers(name,
                   [&](const std::string& layer) {
                     return EncoderLayer<Space>{attention(layer + "self_attn"), feed_forward(layer)};
                   }),
            norm(name + "layer_norm")};
  }

  Decoder<Space> decoder(const std::string& name) const {
    auto words = tensor<Vocab, Hidden>(name + "embed_tokens.weight");
    const Linear<Space, Hidden, Vocab> logits(words);
    return {std::move(words), tensor<Position, Hidden>(name + "embed_positions.weight"),
            layers(name,
                   [&](const std::string& layer) {
                     return DecoderLayer<Space>{attention(layer + "self_attn"), attention(layer + "encoder_attn"),
                                                feed_forward(layer)};
                   }),
            norm(name + "layer_norm"), logits};
  }

  SafeTensors file_;
};

}  // namespace whisper

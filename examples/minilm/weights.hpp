// Reads the published weights from a safetensors file, into any space.
#pragma once

#include <axial/io.hpp>

#include "encoder.hpp"

namespace minilm {

struct Segment : Static<2> {};

template <class Space>
Norm<Space> load_norm(const SafeTensors& file, const std::string& name) {
  return {file.load<Tensor<float, Space, Hidden>>(name + ".weight"),
          file.load<Tensor<float, Space, Hidden>>(name + ".bias")};
}

/// PyTorch stores a weight as (outputs, inputs).
template <class Space, class In, class Out>
nn::Linear<In, Out, float, Space> load_linear(const SafeTensors& file, const std::string& name) {
  using Input = std::conditional_t<std::is_same_v<In, Out>, Prime<In>, In>;
  return {file.load<Tensor<float, Space, Out, Input>>(name + ".weight"),
          file.load<Tensor<float, Space, Out>>(name + ".bias")};
}

template <class Space>
Layer<Space> load_layer(const SafeTensors& file, const std::string& name) {
  return {load_linear<Space, Hidden, Hidden>(file, name + "attention.self.query"),
          load_linear<Space, Hidden, Hidden>(file, name + "attention.self.key"),
          load_linear<Space, Hidden, Hidden>(file, name + "attention.self.value"),
          load_linear<Space, Hidden, Hidden>(file, name + "attention.output.dense"),
          load_linear<Space, Hidden, Inner>(file, name + "intermediate.dense"),
          load_linear<Space, Inner, Hidden>(file, name + "output.dense"),
          load_norm<Space>(file, name + "attention.output.LayerNorm"),
          load_norm<Space>(file, name + "output.LayerNorm")};
}

template <class Space>
Model<Space> load_model(const std::string& path) {
  const SafeTensors file(path);
  Model<Space> model{file.load<Tensor<float, Space, Vocab, Hidden>>("embeddings.word_embeddings.weight"),
                     file.load<Tensor<float, Space, Position, Hidden>>("embeddings.position_embeddings.weight"),
                     select(file.load<Tensor<float, Space, Segment, Hidden>>("embeddings.token_type_embeddings.weight"),
                            Index<Segment>{0}),
                     load_norm<Space>(file, "embeddings.LayerNorm"),
                     {}};
  const auto next_layer = [&] { return "encoder.layer." + std::to_string(model.layers.size()) + "."; };
  do {
    model.layers.push_back(load_layer<Space>(file, next_layer()));
  } while (file.contains(next_layer() + "output.dense.weight"));
  return model;
}

template <class Space>
Encoder load_encoder(const std::string& path) {
  return [model = load_model<Space>(path)](const Labels<Vocab, Batch, Time>& ids) {
    return to<Host>(model(to<Space>(ids)));
  };
}

}  // namespace minilm

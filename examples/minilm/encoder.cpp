#include "encoder.hpp"

#include <axial/io.hpp>

namespace minilm {
namespace {

struct Segment : Static<2> {};

Norm<Host> load_norm(const SafeTensors& file, const std::string& name) {
  return {file.load<Data<Hidden>>(name + ".weight"), file.load<Data<Hidden>>(name + ".bias")};
}

/// PyTorch stores a weight as (outputs, inputs).
template <class In, class Out>
nn::Linear<In, Out> load_linear(const SafeTensors& file, const std::string& name) {
  using Input = std::conditional_t<std::is_same_v<In, Out>, Prime<In>, In>;
  return {file.load<Data<Out, Input>>(name + ".weight"), file.load<Data<Out>>(name + ".bias")};
}

Layer<Host> load_layer(const SafeTensors& file, const std::string& name) {
  return {load_linear<Hidden, Hidden>(file, name + "attention.self.query"),
          load_linear<Hidden, Hidden>(file, name + "attention.self.key"),
          load_linear<Hidden, Hidden>(file, name + "attention.self.value"),
          load_linear<Hidden, Hidden>(file, name + "attention.output.dense"),
          load_linear<Hidden, Inner>(file, name + "intermediate.dense"),
          load_linear<Inner, Hidden>(file, name + "output.dense"),
          load_norm(file, name + "attention.output.LayerNorm"),
          load_norm(file, name + "output.LayerNorm")};
}

}  // namespace

Model<Host> load_model(const std::string& path) {
  const SafeTensors file(path);
  Model<Host> model{
      file.load<Data<Vocab, Hidden>>("embeddings.word_embeddings.weight"),
      file.load<Data<Position, Hidden>>("embeddings.position_embeddings.weight"),
      select(file.load<Data<Segment, Hidden>>("embeddings.token_type_embeddings.weight"), Index<Segment>{0}),
      load_norm(file, "embeddings.LayerNorm"),
      {}};
  const auto next_layer = [&] { return "encoder.layer." + std::to_string(model.layers.size()) + "."; };
  do {
    model.layers.push_back(load_layer(file, next_layer()));
  } while (file.contains(next_layer() + "output.dense.weight"));
  return model;
}

Labels<Vocab, Batch, Time> make_batch(const std::vector<std::vector<int>>& lines) {
  std::vector<std::size_t> lengths;
  lengths.reserve(lines.size());
  for (const auto& line : lines) lengths.push_back(line.size());
  auto ids = zeros<Index<Vocab>>(Shape<Batch, Time>{Size<Batch>{lines.size()}, Lengths<Time>{lengths}});
  for (const auto b : indices<Batch>(ids)) {
    for (const auto t : indices<Time>(ids, b)) ids(b, t) = Index<Vocab>{lines[b.value][t.value]};
  }
  return ids;
}

}  // namespace minilm

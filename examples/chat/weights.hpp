// Reads this rank's share of a checkpoint's weights into a model, in any space.
#pragma once

#include "checkpoint.hpp"
#include "model.hpp"

namespace chat {

/// All of a model but its layers.
template <class Space>
struct Ends {
  BOOST_HANA_DEFINE_STRUCT(Ends, (Linear<Space, Hidden, Own<Vocab>>, words), (Gain<Space>, gain),
                           (Linear<Space, Hidden, Own<Vocab>>, output));
};

/// Floats are quantised to the `format`, if there is one. The ends then keep 8 bits, as they lose most with fewer.
template <class Space>
Model<Space> load_model(const Mesh& mesh, const Checkpoint& checkpoint, std::optional<nn::WeightFormat> format) {
  Naming of_ends = checkpoint.naming, of_layers = checkpoint.naming;
  of_ends.ignored = {""};
  of_layers.name_of = [&](const std::string& path) { return of_ends.name_of("layers." + path); };
  for (const char* path : {"words.", "gain", "output."}) of_layers.ignored.push_back(of_ends.name_of(path));

  const Config& config = checkpoint.config;
  const std::int64_t keys = heads_in_grain(checkpoint, format.has_value()) * config.depth.value;
  std::vector<Layer<Space>> layers(config.windows.size());
  dist::load_parameters(mesh, layers, checkpoint.weights, of_layers, format, dist::grain<Keys>(keys),
                        dist::grain<Queries>(keys * config.group.value));
  if (format) format = nn::WeightFormat::q8_0;
  const auto ends = dist::load_parameters<Ends<Space>>(mesh, checkpoint.weights, of_ends, format);
  return {ends.words, std::move(layers), ends.gain, ends.output, config, mesh};
}

template <class Space>
std::int64_t weight_bytes(const Model<Space>& model) {
  std::int64_t bytes = model.words.byte_count() + (model.config.is_tied ? 0 : model.output.byte_count());
  for (const auto& [a, f] : model.layers) {
    bytes += a.query.byte_count() + a.key.byte_count() + a.value.byte_count() + a.output.byte_count() +
             f.gate.byte_count() + f.up.byte_count() + f.down.byte_count();
  }
  return bytes;
}

}  // namespace chat

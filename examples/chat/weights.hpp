// Reads a checkpoint's weights into a model, in any space.
#pragma once

#include "checkpoint.hpp"
#include "model.hpp"

namespace chat {

/// All of a model but its layers.
template <class Space>
struct Ends {
  BOOST_HANA_DEFINE_STRUCT(Ends, (Linear<Space, Hidden, Vocab>, words), (Gain<Space>, gain),
                           (Linear<Space, Hidden, Vocab>, output));
};

/// Floats are quantised to the `format`, if there is one. The ends then keep 8 bits, as they lose most with fewer.
template <class Space>
Model<Space> load_model(const Checkpoint& checkpoint, std::optional<nn::WeightFormat> format) {
  Naming of_ends = checkpoint.naming, of_layers = checkpoint.naming;
  of_ends.ignored = {""};
  of_layers.name_of = [&](const std::string& path) { return of_ends.name_of("layers." + path); };
  for (const char* path : {"words.", "gain", "output."}) of_layers.ignored.push_back(of_ends.name_of(path));

  std::vector<Layer<Space>> layers(checkpoint.config.windows.size());
  load_parameters(layers, checkpoint.weights, of_layers, format);
  if (format) format = nn::WeightFormat::q8_0;
  const auto ends = load_parameters<Ends<Space>>(checkpoint.weights, of_ends, format);
  return {ends.words, std::move(layers), ends.gain, ends.output, checkpoint.config};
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

#include "model.hpp"

namespace train {

Model<Host> untrained_model(const Alphabets& alphabets, std::uint64_t seed) {
  Model<Host> model;
  auto& [encoder, decoder] = model;
  encoder.layers.resize(encoder_layers);
  decoder.layers.resize(decoder_layers);
  const Shape<Letter, Phoneme> sizes{Size<Letter>{alphabets.letters.size()}, Size<Phoneme>{alphabets.phonemes.size()}};
  // Only the low 32 bits of a seed count there.
  randomize_parameters(model, mixed(seed), /*deviation=*/0.04, sizes);

  // The embeddings must stand out from what the random layers add to them.
  constexpr float louder = 8;
  encoder.embedding.symbols *= louder;
  encoder.embedding.positions *= louder;
  decoder.embedding.symbols *= louder;
  decoder.embedding.positions *= louder;

  const Norm<Host> plain{ones(Shape<Hidden>{}), zeros(Shape<Hidden>{})};
  encoder.norm = decoder.norm = plain;
  for (auto& layer : encoder.layers) layer.self.norm = layer.feed_forward.norm = plain;
  for (auto& layer : decoder.layers) layer.self.norm = layer.cross.norm = layer.feed_forward.norm = plain;
  return model;
}

}  // namespace train

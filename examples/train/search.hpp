// The likeliest phonemes of words, by beam search.
#pragma once

#include "model.hpp"

namespace train {

inline constexpr std::int64_t beam_size = 4;

/// The words of a search, which each rank makes on its own.
using Asked = dist::Local<Batch>;

/// The steps of a search.
struct Turn : Dynamic {};

/// What one layer of the decoder keeps between steps. All hypotheses read the same letters, so those have no `Beam`.
template <class Space>
struct Memory {
  Tensor<float, Space, Asked, Spelling, Heads, Depth> keys, values;
  nn::KvCache<float, Space, Asked, Beam, Time, Heads, Depth> said;
};

/// What `decoder` gives at one `position`, where the phonemes before the `latest` are in `memory`.
template <class Space>
Tensor<float, Space, Asked, Beam, Phoneme> next_logits(const Decoder<Space>& decoder, Index<Position> position,
                                                       const Tensor<Index<Phoneme>, Space, Asked, Beam>& latest,
                                                       std::vector<Memory<Space>>& memory) {
  auto x = gather(decoder.embedding.symbols, latest) + select(decoder.embedding.positions, position);
  for (std::size_t i = 0; i < memory.size(); ++i) {
    const auto& [self, cross, feed_forward] = decoder.layers[i];
    const auto y = self.norm(x);
    memory[i].said.append(heads(self.key(y)), heads(self.value(y)));
    x += self.joined(memory[i].said.template attend<Depth>(heads(self.query(y))));
    x += cross.template across<Spelling>(x, memory[i].keys, memory[i].values);
    x += feed_forward(x);
  }
  return decoder.logits(decoder.norm(x));
}

/// Each word has at least one phoneme, and is filled up with boundaries.
template <class Space>
Labels<Phoneme, Turn, Asked> search(const Model<Space>& model, const Letters<Space>& letters) {
  const auto word = dist::local<Batch>(copy_time_unflattened(model.encoder(letters)));
  const Size<Asked> words{size<Asked>(word)};
  std::vector<Memory<Space>> memory;
  for (const auto& layer : model.decoder.layers) {
    memory.push_back({heads(layer.cross.key(word)), heads(layer.cross.value(word)),
                      decltype(Memory<Space>::said)({words, Size<Beam>{beam_size}, Size<Time>{most_symbols}})});
  }
  auto scores = zeros<float, Space>(Shape<Asked, Beam>{words, Size<Beam>{1}});
  auto ended = zeros<bool, Space>(scores.shape());
  auto latest = full<Index<Phoneme>, Space>(scores.shape(), boundary);
  auto said = zeros<Index<Phoneme>, Space>(Shape<Turn, Asked, Beam>{Size<Turn>{0}, scores.shape()});
  // Scores only fall, so no hypothesis can overtake a best one that has ended.
  for (int turn = 0; turn < most_symbols && !item(all<Asked>(select(ended, Index<Beam>{0}))); ++turn) {
    auto next = log_softmax<Phoneme>(next_logits(model.decoder, Index<Position>{turn}, latest, memory));
    if (turn == 0) assign(select(next, boundary), -std::numeric_limits<float>::infinity());
    const auto choices = beam_search(filter_ended_scores(next, ended, boundary) + scores, beam_size);
    for (auto& layer : memory) layer.said.reorder(choices.src_beams);
    said = concat<Turn>(select_src_beams(said, choices.src_beams), stack<Turn>(choices.labels));
    latest = choices.labels;
    scores = choices.scores;
    ended = latest == boundary;
  }
  return to<Host>(select(said, Index<Beam>{0}));
}

}  // namespace train

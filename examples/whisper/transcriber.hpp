#pragma once

#include "features.hpp"
#include "vocabulary.hpp"

namespace whisper {

template <class Space>
struct Model;

/// The model on the host, with its search. Copies share the weights.
class Transcriber {
 public:
  /// Reads model.safetensors from `folder`.
  Transcriber(const std::string& folder, Vocabulary vocabulary);

  /// The best tokens after `prompt` for each window.
  std::vector<Tokens> operator()(const std::vector<Samples>& windows, const Tokens& prompt, std::int64_t beams) const;

  /// The logits of the first of them.
  Data<Batch, Vocab> first_logits(const std::vector<Samples>& windows, const Tokens& prompt) const;

  const Vocabulary& vocabulary() const { return vocabulary_; }

 private:
  Vocabulary vocabulary_;
  std::shared_ptr<const Model<Host>> model_;
};

}  // namespace whisper

#pragma once

#include "features.hpp"
#include "vocabulary.hpp"

namespace whisper {

/// The model with its search, wherever it runs.
class Recognizer {
 public:
  virtual ~Recognizer() = default;

  virtual Data<Batch, Vocab> first_logits(Data<Batch, Frame, Mel> features, const Tokens& prompt) const = 0;
  virtual std::vector<Tokens> search(Data<Batch, Frame, Mel> features, const Vocabulary& vocabulary,
                                     const Tokens& prompt, std::int64_t beams) const = 0;
};

/// With the weights from a safetensors file, on the CPU and on the GPU.
std::shared_ptr<const Recognizer> host_recognizer(const std::string& path);
std::shared_ptr<const Recognizer> cuda_recognizer(const std::string& path, bool half);

/// From samples to tokens. Copies share the weights.
class Transcriber {
 public:
  Transcriber(std::shared_ptr<const Recognizer> recognizer, Vocabulary vocabulary)
      : vocabulary_(std::move(vocabulary)), recognizer_(std::move(recognizer)) {}

  /// On the CPU, with model.safetensors from `folder`.
  Transcriber(const std::string& folder, Vocabulary vocabulary)
      : Transcriber(host_recognizer(folder + "/model.safetensors"), std::move(vocabulary)) {}

  /// The best tokens after `prompt` for each window.
  std::vector<Tokens> operator()(const std::vector<Samples>& windows, const Tokens& prompt, std::int64_t beams) const {
    return recognizer_->search(log_mel(windows), vocabulary_, prompt, beams);
  }

  /// The logits of the first of them.
  Data<Batch, Vocab> first_logits(const std::vector<Samples>& windows, const Tokens& prompt) const {
    return recognizer_->first_logits(log_mel(windows), prompt);
  }

  const Vocabulary& vocabulary() const { return vocabulary_; }

 private:
  Vocabulary vocabulary_;
  std::shared_ptr<const Recognizer> recognizer_;
};

}  // namespace whisper

#pragma once

#include "configuration.hpp"
#include "features.hpp"
#include "vocabulary.hpp"

namespace whisper {

struct Search {
  std::int64_t beams = 1;
  std::int64_t most_tokens = static_size_v<Position> / 2;
  /// Above 0, each hypothesis draws its tokens at random.
  float temperature = 0;
  std::uint64_t seed = 0;
};

/// The best text that a search found for one window.
struct Hypothesis {
  Tokens tokens;
  bool has_ended = false;
  /// The log-probability of a token, on average.
  float mean_score = 0;
  /// The model's probability that the window holds no speech.
  float no_speech = 0;
  /// The best text that was still going on when the search stopped, if any.
  Tokens unfinished;
};

/// The model with its search, wherever it runs.
class Recognizer {
 public:
  virtual ~Recognizer() = default;

  virtual Data<Batch, Vocab> first_logits(Data<Batch, Frame, Mel> features, const Tokens& prompt) const = 0;
  virtual std::vector<Hypothesis> search(Data<Batch, Frame, Mel> features, const Vocabulary& vocabulary,
                                         const Tokens& prompt, const Search& how) const = 0;
};

/// With these weights, on the CPU and on the GPU.
std::shared_ptr<const Recognizer> host_recognizer(const SafeTensors& weights);
std::shared_ptr<const Recognizer> cuda_recognizer(const SafeTensors& weights, bool half);

/// What is said in one window.
struct Transcript {
  Tokens tokens;
  /// The model repeated itself in every search, so the text stops where that began.
  bool is_cut = false;
};

/// From samples to tokens. Copies share the weights.
class Transcriber {
 public:
  Transcriber(std::shared_ptr<const Recognizer> recognizer, Vocabulary vocabulary)
      : vocabulary_(std::move(vocabulary)), recognizer_(std::move(recognizer)) {}

  /// On the CPU, with the weights in `folder`.
  Transcriber(const std::string& folder, Vocabulary vocabulary)
      : Transcriber(host_recognizer(checked_weights(examples::ModelFolder(folder))), std::move(vocabulary)) {}

  /// The best tokens after `prompt` for each window, and none for one without speech.
  std::vector<Transcript> operator()(const std::vector<Samples>& windows, const Tokens& prompt,
                                     std::int64_t beams) const;

  /// The logits of the first of them.
  Data<Batch, Vocab> first_logits(const std::vector<Samples>& windows, const Tokens& prompt) const {
    return recognizer_->first_logits(log_mel(windows), prompt);
  }

  const Vocabulary& vocabulary() const { return vocabulary_; }

 private:
  Transcript checked(Hypothesis best, const Samples& window, const Tokens& prompt, Search how) const;

  Vocabulary vocabulary_;
  std::shared_ptr<const Recognizer> recognizer_;
};

}  // namespace whisper

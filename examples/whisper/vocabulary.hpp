#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "common/tokenizer.hpp"

namespace whisper {

using Tokens = std::vector<std::int64_t>;

/// The tokens of the model, from its tokenizer and generation_config.json.
class Vocabulary {
 public:
  explicit Vocabulary(const std::string& folder);

  /// The tokens that ask for a transcript without times. Throws, with the known codes, for an unknown language. An
  /// empty one stands for the folder's own, or else for English.
  Tokens prompt(const std::string& language) const;

  /// The folder's limit for one window's text.
  std::int64_t most_tokens() const { return most_tokens_; }

  std::int64_t end() const { return end_; }
  /// What the model gives in the place of a language if it hears no speech.
  std::int64_t no_speech() const { return no_timestamps_ - 1; }
  /// Those that are never written, and those that cannot start a text.
  const Tokens& suppressed() const { return suppressed_; }
  const Tokens& suppressed_first() const { return suppressed_first_; }

  /// One line of valid UTF-8, without the special tokens.
  std::string text_of(const Tokens& tokens) const;

 private:
  std::int64_t own_language() const;

  examples::Tokenizer tokenizer_;
  examples::Settings config_;
  std::map<std::string, std::int64_t> languages_;
  std::int64_t start_ = 0;
  std::int64_t task_ = 0;
  std::int64_t no_timestamps_ = 0;
  std::int64_t end_ = 0;
  std::int64_t most_tokens_ = 0;
  Tokens suppressed_;
  Tokens suppressed_first_;
};

}  // namespace whisper

#pragma once

#include <optional>

#include "common/settings.hpp"
#include "pattern.hpp"

namespace examples::tokens {

/// The "pre_tokenizer" of a tokenizer.json. It splits a text into words, and no token spans two of those.
class PreTokenizer {
 public:
  using Visit = std::function<void(std::string_view)>;

  explicit PreTokenizer(const Settings& root);

  void split(std::string_view text, const Visit& visit) const { split_from(0, text, visit); }

  /// Whether the model is to see the words as bytes.
  bool is_byte_level() const { return is_byte_level_; }
  /// Whether it starts by splitting at white space, and drops that.
  bool drops_spaces() const { return drops_spaces_; }

 private:
  struct Step {
    std::optional<Pattern> pattern;
    bool keeps_matches = true;
    bool keeps_gaps = true;
    bool adds_space = false;
  };

  void split_from(std::size_t first_step, std::string_view text, const Visit& visit) const;

  std::vector<Step> steps_;
  bool is_byte_level_ = false;
  bool drops_spaces_ = false;
};

}  // namespace examples::tokens

#pragma once

#include <string_view>

#include "common/settings.hpp"

namespace examples::tokens {

/// Unicode's property White_Space.
bool is_white_space(char32_t character);

/// The "normalizer" of a tokenizer.json.
class Normalizer {
 public:
  explicit Normalizer(const Settings& root);

  std::string operator()(std::string_view text) const;

 private:
  std::vector<void (*)(std::u32string&)> steps_;
};

}  // namespace examples::tokens

#pragma once

#include "common/settings.hpp"

namespace examples::tokens {

/// The "post_processor" of a tokenizer.json: the tokens that it puts around a single text.
struct Frame {
  explicit Frame(const Settings& root);

  std::vector<int> before;
  std::vector<int> after;
};

}  // namespace examples::tokens

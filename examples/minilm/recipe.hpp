// What a model's folder says about the way from a line of text to its embedding.
#pragma once

#include "common/tokenizer.hpp"
#include "model.hpp"

namespace minilm {

struct Recipe {
  SafeTensors weights;
  examples::Tokenizer tokenizer;
  Variant variant;
  /// It goes before each line.
  std::string prompt;
  std::size_t most_tokens = 0;
};

/// Follows each setting that changes the result, or refuses it by name. Where the folder is silent, all-MiniLM-L6-v2's
/// own hold.
Recipe read_recipe(const examples::ModelFolder& folder);

}  // namespace minilm

// From token ids to embeddings, with the published weights.
#pragma once

#include <string>
#include <vector>

#include "model.hpp"

namespace minilm {

/// The most tokens that the model was published to read.
inline constexpr std::size_t max_tokens = 256;

/// Reads the weights from a safetensors file.
Model<Host> load_model(const std::string& path);

/// One batch, padded to its longest line.
Labels<Vocab, Batch, Time> make_batch(const std::vector<std::vector<int>>& lines);

}  // namespace minilm

// From token ids to embeddings, with the published weights.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model.hpp"

namespace minilm {

/// The most tokens that the model was published to read.
inline constexpr std::size_t max_tokens = 256;

using Encoder = std::function<Data<Batch, Hidden>(const Labels<Vocab, Batch, Time>&)>;

/// The model with the weights from a safetensors file, on the CPU and on the GPU.
Encoder host_encoder(const std::string& path);
Encoder cuda_encoder(const std::string& path, bool half);

/// One batch, padded to its longest line.
Labels<Vocab, Batch, Time> make_batch(const std::vector<std::vector<int>>& lines);

}  // namespace minilm

// From token ids to embeddings, with the published weights.
#pragma once

#include <functional>
#include <vector>

#include "model.hpp"

namespace minilm {

using Encoder = std::function<Data<Batch, Hidden>(const Labels<Vocab, Batch, Time>&)>;

/// The model with these weights, on the CPU and on the GPU.
Encoder host_encoder(const SafeTensors& weights, const Variant& variant = {});
Encoder cuda_encoder(const SafeTensors& weights, const Variant& variant, bool half);

/// One batch, padded to its longest line.
Labels<Vocab, Batch, Time> make_batch(const std::vector<std::vector<int>>& lines);

}  // namespace minilm

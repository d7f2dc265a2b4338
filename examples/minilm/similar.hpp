#pragma once

#include <vector>

#include "model.hpp"

namespace minilm {

struct Pair {
  float similarity;
  std::int64_t first;
  std::int64_t second;
};

/// The `count` pairs of different rows with the largest cosine, the closest first. The rows have length 1.
std::vector<Pair> closest_pairs(const Data<Batch, Hidden>& embeddings, std::size_t count);

}  // namespace minilm

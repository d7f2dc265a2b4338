// The size of the model, and how it is trained.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace train {

inline constexpr int width = 128;
inline constexpr int head_count = 4;
inline constexpr int inner_width = 384;
inline constexpr int encoder_layers = 4;
inline constexpr int decoder_layers = 2;
/// The most letters or phonemes of a word.
inline constexpr int most_symbols = 63;

struct Recipe {
  std::size_t steps = 9000;
  /// It decides the first weights and the order of the words.
  std::uint64_t seed = 1;
  std::size_t batch_size = 128;
  double peak_rate = 2e-3;
  double beta1 = 0.9;
  double beta2 = 0.98;
  double epsilon = 1e-8;
  double weight_decay = 0.05;
  double label_smoothing = 0.1;
  double largest_norm = 1;

  std::size_t warmup_steps() const { return std::min<std::size_t>(300, steps / 4); }
};

}  // namespace train

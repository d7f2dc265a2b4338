// Tables for `rope`: the plain one, and those that stretch a model's context by slowing some pairs down.
#pragma once

#include <axial/ops/sequence/position_encoding.hpp>

namespace axial::nn {

/// Every pair turns `factor` times slower.
struct LinearScaling {
  double factor = 1;
};

/// Pairs that make fewer than `low_frequency_factor` turns within the `original_context` turn `factor` times slower.
/// Those that make more than `high_frequency_factor` stay, and those between are blended.
struct Llama3Scaling {
  double factor = 8;
  double low_frequency_factor = 1;
  double high_frequency_factor = 4;
  std::int64_t original_context = 8192;
};

/// The same with the bounds `beta_slow` and `beta_fast`, but blended by the number of the pair. The result is scaled.
struct YarnScaling {
  double factor = 1;
  std::int64_t original_context = 0;
  double beta_fast = 32;
  double beta_slow = 1;
  /// The scale of the result. 0 stands for `1 + log(factor) / 10`, or for 1 if the factor is below 1.
  double attention_factor = 0;
  /// Whether the blend starts and ends at whole pairs.
  bool truncate = true;
};

/// `1 / base^(2 * i / size)` for each pair `i` of a head of `size` entries. A bad number throws `Error`.
RopeFrequencies rope_frequencies(std::int64_t size, double base = 1e4);
RopeFrequencies rope_frequencies(std::int64_t size, double base, const LinearScaling& scaling);
RopeFrequencies rope_frequencies(std::int64_t size, double base, const Llama3Scaling& scaling);
RopeFrequencies rope_frequencies(std::int64_t size, double base, const YarnScaling& scaling);

}  // namespace axial::nn

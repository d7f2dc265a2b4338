// The vector loops of products with a quantised weight.
//
// A panel interleaves the blocks of `panel_width` outputs, so that each has a lane, and no sum crosses lanes. The field
// at byte `i` of a row, a word or a half, is at byte `i * panel_width` of the panel, once for each output. In the word
// of fifth bits that Q5_0 and Q5_1 have, the bit of the code `4 * j + k` moves to `8 * k + j`.
#pragma once

#include <axial/backend/weight_formats.hpp>
#include <iterator>

#include "common/offsets.hpp"

namespace axial::detail::kernels::cpu {

inline constexpr int group_size = 32;
inline constexpr int most_strip_rows = 32;

/// Adjacent inputs, each about `scale * code`. If one of them is not finite, the scale is NaN.
struct InputGroup {
  std::int8_t codes[group_size];
  float scale;
  /// The sum of the inputs, by which a weight's offset is multiplied.
  float total;
  /// For each span of weights with one scale, what their `zero` adds to the sum of the products of the codes.
  std::int32_t corrections[2];
};

/// `out = inputs * panels + bias`, for up to `most_strip_rows` contiguous rows.
struct QuantizedProduct {
  /// The first group of every row, then the second, and so on.
  const InputGroup* inputs;
  std::int64_t groups;
  const std::uint8_t* panels;
  const float* bias;
  float* out;
  Offsets out_rows;
  std::int64_t columns;
};

struct FormatLoops {
  /// Quantises one row, whose groups go `stride` apart.
  void (*quantize)(InputGroup* out, std::int64_t stride, const float* row, std::int64_t groups);
  void (*multiply)(const QuantizedProduct& product);
};

struct QuantizedLoops {
  std::int64_t panel_width;
  FormatLoops formats[std::size(weight_formats)];

  const FormatLoops& of(WeightFormat format) const { return formats[static_cast<int>(format)]; }
};

const QuantizedLoops& quantized_loops();

}  // namespace axial::detail::kernels::cpu

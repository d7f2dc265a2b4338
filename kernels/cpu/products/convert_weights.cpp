// The quantisers give the same bytes as GGUF's own.
#include <algorithm>
#include <axial/backend/host/convert_weights.hpp>
#include <axial/backend/host/kernels.hpp>
#include <axial/backend/weight_blocks.hpp>
#include <cmath>

#include "threads.hpp"

namespace axial::detail::kernels::cpu {
namespace {

constexpr int block_size = 32;

/// The first of the values of the greatest magnitude. A NaN is the greatest of all.
int farthest_of(const float* values) {
  const auto magnitude = [&](int i) { return bit_cast<std::int32_t>(values[i]) & INT32_MAX; };
  std::int32_t greatest = 0;
  for (int i = 0; i < block_size; ++i) greatest = std::max(greatest, magnitude(i));
  int first = 0;
  while (magnitude(first) != greatest) ++first;
  return first;
}

void write_q8_0(std::uint8_t* __restrict codes, const float* __restrict values, float inverse) {
  for (int i = 0; i < block_size; ++i) {
    // Twice the value, cut off, tells whether to round away from zero.
    const auto twice = static_cast<int>(2 * (values[i] * inverse));
    codes[i] = static_cast<std::uint8_t>(twice - twice / 2);
  }
}

void write_q4_0(std::uint8_t* __restrict codes, const float* __restrict values, float inverse) {
  // Clamping before the sum keeps a compiler from fusing it with the product, which would round differently.
  const auto code = [&](int i) { return static_cast<int>(std::min(values[i] * inverse, 7.0F) + 8.5F); };
  for (int i = 0; i < block_size / 2; ++i)
    codes[i] = static_cast<std::uint8_t>(code(i) | code(i + block_size / 2) << 4);
}

std::int64_t quantize(std::uint8_t* out, WeightFormat format, const float* values, std::int64_t count) {
  const std::int64_t bytes = info_of(format).block_bytes;
  const bool is_q8 = format == WeightFormat::q8_0;
  for (std::int64_t first = 0; first < count; first += block_size, out += bytes) {
    const std::int64_t farthest = first + farthest_of(values + first);
    const float scale = is_q8 ? std::abs(values[farthest]) / 127 : values[farthest] / -8;
    const Half stored(scale);
    if (!std::isfinite(static_cast<float>(stored))) return farthest;
    std::memcpy(out, &stored, sizeof stored);
    const float inverse = scale == 0 ? 0 : 1 / scale;
    if (std::isinf(inverse))
      std::fill(out + 2, out + bytes, 0);
    else
      (is_q8 ? write_q8_0 : write_q4_0)(out + 2, values + first, inverse);
  }
  return -1;
}

void dequantize(float* out, const std::uint8_t* blocks, WeightFormat format, std::int64_t count) {
  with_weight_block(format, [&](auto kind) {
    using Block = decltype(kind);
    for (std::int64_t first = 0; first < count; first += Block::values, blocks += Block::bytes) {
      for (int i = 0; i < Block::values; i += Block::scale_span)
        decode_values<Block>(out + first + i, blocks, i, Block::scale_span);
    }
  });
}

}  // namespace

std::int64_t convert_weights(void* out, WeightFormat to, const void* in, WeightFormat from, std::int64_t count) {
  constexpr std::int64_t step = 2048;
  std::int64_t first_bad = -1;
  const int threads = threads_for(4 * static_cast<double>(count));
  parallel_for(threads, divide_up(count, step), [&](std::int64_t task) {
    const std::int64_t first = task * step;
    const std::int64_t part = std::min(step, count - first);
    const auto* const source = static_cast<const std::uint8_t*>(in) + bytes_of(from, first);
    auto* const target = static_cast<std::uint8_t*>(out) + bytes_of(to, first);
    float values[step];
    if (is_quantized(from))
      dequantize(values, source, from, part);
    else
      convert(values, Type::f32, source, info_of(from).element, part);
    if (!is_quantized(to)) return convert(target, info_of(to).element, values, Type::f32, part);
    const std::int64_t bad = quantize(target, to, values, part);
    if (bad < 0) return;
#pragma omp critical(axial_bad_weight)
    if (first_bad < 0 || first + bad < first_bad) first_bad = first + bad;
  });
  return first_bad;
}

}  // namespace axial::detail::kernels::cpu

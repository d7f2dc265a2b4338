// The one table of the formats in which a layer's weight is kept. They are GGUF's.
#pragma once

#include <axial/element/table.hpp>

namespace axial::detail::kernels {

enum class WeightFormat : std::uint8_t { f32, f16, bf16, q8_0, q4_0, q5_0, q5_1, q4_k, q5_k, q6_k };

/// The weights of one output are a row of whole blocks. A float is a block of one value.
struct WeightFormatInfo {
  WeightFormat format;
  const char* name;
  std::uint32_t gguf_type;
  std::int64_t block_values;
  std::int64_t block_bytes;
  /// `Type::none` if it is quantised.
  Type element;
  /// Whether floats can be converted to it.
  bool is_writable;
};

// clang-format off
inline constexpr WeightFormatInfo weight_formats[] = {
    {WeightFormat::f32,  "f32",   0,   1,   4, Type::f32,  true},
    {WeightFormat::f16,  "f16",   1,   1,   2, Type::f16,  true},
    {WeightFormat::bf16, "bf16", 30,   1,   2, Type::bf16, true},
    {WeightFormat::q8_0, "q8_0",  8,  32,  34, Type::none, true},
    {WeightFormat::q4_0, "q4_0",  2,  32,  18, Type::none, true},
    {WeightFormat::q5_0, "q5_0",  6,  32,  22, Type::none, false},
    {WeightFormat::q5_1, "q5_1",  7,  32,  24, Type::none, false},
    {WeightFormat::q4_k, "q4_k", 12, 256, 144, Type::none, false},
    {WeightFormat::q5_k, "q5_k", 13, 256, 176, Type::none, false},
    {WeightFormat::q6_k, "q6_k", 14, 256, 210, Type::none, false}};
// clang-format on

constexpr const WeightFormatInfo& info_of(WeightFormat format) { return weight_formats[static_cast<int>(format)]; }
constexpr const char* name_of(WeightFormat format) { return info_of(format).name; }
constexpr bool is_quantized(WeightFormat format) { return info_of(format).element == Type::none; }

/// The size of `count` values, which are whole blocks.
constexpr std::int64_t bytes_of(WeightFormat format, std::int64_t count) {
  return count / info_of(format).block_values * info_of(format).block_bytes;
}

/// The format of floats of `type`. Doubles have that of `float`.
constexpr WeightFormat format_of(Type type) {
  return type == Type::f16 ? WeightFormat::f16 : type == Type::bf16 ? WeightFormat::bf16 : WeightFormat::f32;
}

/// A weight in host memory or a file, which is read a few rows at a time, so that no whole copy is needed.
struct WeightRows {
  WeightFormat format;
  std::int64_t outputs;
  std::int64_t inputs;
  /// Writes `count` rows from `first` on, as GGUF lays them out, to memory that is aligned for floats. It is called on
  /// the caller's thread, once for each row, in order, and never for no bytes. It may throw.
  void (*read)(const void* context, std::int64_t first, std::int64_t count, void* out);
  const void* context;

  std::int64_t row_bytes() const { return bytes_of(format, inputs); }

  /// How many rows to take at a time: about 64K values, in a multiple of any panel's width.
  std::int64_t slab_rows() const { return (1024 / (inputs + 1) + 1) * 64; }
};

/// The rows that `read(first, count, out)` gives. The result refers to `read`.
template <class Read>
WeightRows weight_rows(WeightFormat format, std::int64_t outputs, std::int64_t inputs, const Read& read) {
  const auto call = [](const void* context, std::int64_t first, std::int64_t count, void* out) {
    (*static_cast<const Read*>(context))(first, count, out);
  };
  return {format, outputs, inputs, call, &read};
}

}  // namespace axial::detail::kernels

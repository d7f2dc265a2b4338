#include "quantized.hpp"

#include <axial/backend/host/convert_weights.hpp>
#include <cstring>

#include "simd/quantized.hpp"

namespace axial::detail::kernels::cpu {
namespace {

/// The fields of a block are words, but for a run of halves. Positions are in bytes.
struct Fields {
  std::int64_t first_half;
  std::int64_t halves;
  /// The word that has one bit of each code, or -1.
  std::int64_t bit_plane = -1;
};

Fields fields_of(WeightFormat format) {
  switch (format) {
    case WeightFormat::q5_0: return {0, 1, 2};
    case WeightFormat::q5_1: return {0, 2, 4};
    case WeightFormat::q4_k:
    case WeightFormat::q5_k: return {0, 2};
    case WeightFormat::q6_k: return {208, 1};
    default: return {0, 1};
  }
}

/// Takes the bits of `word` as a matrix of `rows` rows, and transposes it.
std::uint32_t transposed_bits(std::uint32_t word, int rows) {
  const int columns = 32 / rows;
  std::uint32_t turned = 0;
#pragma GCC unroll 32
  for (int i = 0; i < 32; ++i) turned |= (word >> i & 1U) << (i % columns * rows + i / columns);
  return turned;
}

/// Copies the row of one output into its lane of a panel, or out of it.
template <bool Packs, class Byte>
void move_lane(std::uint8_t* panel, std::int64_t lane, Byte* row, WeightFormat format, std::int64_t row_bytes) {
  const std::int64_t width = quantized_loops().panel_width;
  const std::int64_t block_bytes = info_of(format).block_bytes;
  const Fields fields = fields_of(format);
  const std::int64_t halves_end = fields.first_half + 2 * fields.halves;
  for (std::int64_t block = 0; block < row_bytes; block += block_bytes) {
    const auto move_fields = [&](auto field, std::int64_t begin, std::int64_t end) {
      constexpr std::int64_t size = sizeof field;
      for (std::int64_t at = begin; at < end; at += size) {
        std::uint8_t* const packed = panel + (block + at) * width + lane * size;
        std::memcpy(&field, Packs ? row + block + at : packed, size);
        if constexpr (size == 4) {
          if (at == fields.bit_plane) field = transposed_bits(field, Packs ? 8 : 4);
        }
        if constexpr (Packs)
          std::memcpy(packed, &field, size);
        else
          std::memcpy(row + block + at, &field, size);
      }
    };
    move_fields(std::uint32_t{}, 0, fields.first_half);
    move_fields(std::uint16_t{}, fields.first_half, halves_end);
    move_fields(std::uint32_t{}, halves_end, block_bytes);
  }
}

/// What the quantised inputs of a strip, and what the panels that all strips pass, may take of the L2 cache.
constexpr std::int64_t room_in_cache = 128 << 10;

/// The rows of a matrix as groups of codes. A strip of rows lies together, with one group of each after another.
class QuantizedInputs {
 public:
  QuantizedInputs(const Matrix& a, WeightFormat format)
      : rows_(a.rows.count), groups_(a.columns.count / group_size), memory_(rows_ * groups_) {
    const std::int64_t row_bytes = std::max<std::int64_t>(groups_, 1) * std::int64_t{sizeof(InputGroup)};
    const std::int64_t most = std::clamp<std::int64_t>(room_in_cache / row_bytes, 8, most_strip_rows);
    strip_rows_ = divide_up(rows_, divide_up(rows_, most));
    if (groups_ == 0) return;
    const auto quantize = quantized_loops().of(format).quantize;
    parallel_for(threads_for(4 * static_cast<double>(rows_ * a.columns.count)), strips(), [&](std::int64_t i) {
      Matrix part = a.row_range(i * strip_rows_, rows_of(i));
      Scratch<float> scratch;
      if (!part.columns.is_adjacent()) {
        const std::int64_t depth = a.columns.count;
        const Matrix copy = dense_matrix(scratch.reserve(rows_of(i) * depth), rows_of(i), depth, depth);
        move_matrix(copy, std::exchange(part, copy));
      }
      for (std::int64_t row = 0; row < part.rows.count; ++row)
        quantize(strip(i) + row, part.rows.count, static_cast<const float*>(part.data) + part.rows[row], groups_);
    });
  }

  std::int64_t groups() const { return groups_; }
  std::int64_t strips() const { return divide_up(rows_, strip_rows_); }
  std::int64_t first_row_of(std::int64_t i) const { return i * strip_rows_; }
  std::int64_t rows_of(std::int64_t i) const { return std::min(strip_rows_, rows_ - i * strip_rows_); }
  InputGroup* strip(std::int64_t i) const { return memory_.data() + i * strip_rows_ * groups_; }

 private:
  std::int64_t rows_;
  std::int64_t groups_;
  std::int64_t strip_rows_;
  Scratch<InputGroup> memory_;
};

}  // namespace

void QuantizedPanels::reserve(std::int64_t inputs, std::int64_t outputs, WeightFormat format) {
  format_ = format;
  inputs_ = inputs;
  const std::int64_t width = quantized_loops().panel_width;
  memory_.reserve(round_up(outputs, width) * row_bytes());
  // The spare lanes of the last panel are multiplied too.
  if (outputs % width != 0) std::fill_n(panel(outputs / width * width), width * row_bytes(), 0);
}

void QuantizedPanels::pack_rows(const void* rows, std::int64_t first, std::int64_t count) {
  const std::int64_t width = quantized_loops().panel_width;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t lane = (first + i) % width;
    move_lane<true>(panel(first + i - lane), lane, static_cast<const std::uint8_t*>(rows) + i * row_bytes(), format_,
                    row_bytes());
  }
}

void QuantizedPanels::unpack_rows(void* rows, std::int64_t first, std::int64_t count) const {
  const std::int64_t width = quantized_loops().panel_width;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t lane = (first + i) % width;
    move_lane<false>(panel(first + i - lane), lane, static_cast<std::uint8_t*>(rows) + i * row_bytes(), format_,
                     row_bytes());
  }
}

void QuantizedPanels::unpack(const Matrix& part, std::int64_t first) const {
  const Scratch<std::uint8_t> blocks(row_bytes());
  const Scratch<float> values(inputs_);
  for (std::int64_t i = 0; inputs_ > 0 && i < part.columns.count; ++i) {
    unpack_rows(blocks.data(), first + i, 1);
    convert_weights(values.data(), WeightFormat::f32, blocks.data(), format_, inputs_);
    move_matrix(part.column_range(i, 1).transposed(), dense_matrix(values.data(), 1, inputs_, inputs_));
  }
}

void multiply(const Matrix& c, const Matrix& a, const QuantizedPanels& b, const Epilogue<float>& epilogue) {
  const std::int64_t rows = c.rows.count;
  const std::int64_t columns = c.columns.count;
  if (rows == 0 || columns == 0) return;
  const QuantizedLoops& loops = quantized_loops();
  const QuantizedInputs inputs(a, b.format());
  // Even one row must read the whole weight.
  const int threads =
      threads_for(static_cast<double>(columns * a.columns.count) * (1 + static_cast<double>(rows) / 16));
  const std::int64_t fitting =
      inputs.strips() == 1 ? columns : room_in_cache / std::max<std::int64_t>(b.row_bytes(), 1);
  const std::int64_t shared = divide_up(columns, threads == 1 || rows == 1 ? threads : 4 * threads);
  // Two threads do not write to one line of the cache.
  const std::int64_t step = round_up(std::max<std::int64_t>(std::min(fitting, shared), 1), 32);
  parallel_for(threads, divide_up(columns, step) * inputs.strips(), [&](std::int64_t task) {
    const std::int64_t strip = task % inputs.strips();
    const std::int64_t column = task / inputs.strips() * step;
    const Matrix out = c.row_range(inputs.first_row_of(strip), inputs.rows_of(strip))
                           .column_range(column, std::min(step, columns - column));
    QuantizedProduct product{};
    product.inputs = inputs.strip(strip);
    product.groups = inputs.groups();
    product.panels = b.panel(column);
    product.bias = epilogue.bias ? epilogue.bias + column : nullptr;
    product.out = static_cast<float*>(out.data);
    product.out_rows = out.rows;
    product.columns = out.columns.count;
    loops.of(b.format()).multiply(product);
    for (std::int64_t row = 0; epilogue.activation && row < out.rows.count; ++row)
      activate(epilogue.activation, product.out + out.rows[row], product.columns);
  });
}

}  // namespace axial::detail::kernels::cpu

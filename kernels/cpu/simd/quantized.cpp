// One loop serves all formats: it unpacks a group of weights into registers, and then passes the rows of inputs by it.
#include "simd/quantized.hpp"

#include <axial/backend/weight_blocks.hpp>
#include <limits>

#include "simd/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/quantized.cpp"
#include <hwy/foreach_target.h>

#include "simd/byte_products-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace axial::detail::kernels::cpu::HWY_NAMESPACE {
namespace {

constexpr std::int64_t width = lanes<float>;
constexpr int group_quads = group_size / 4;

/// One block of each output of a panel. Positions are those in a block of GGUF.
struct Blocks {
  const std::uint8_t* data;

  HWY_INLINE Quads word(int at) const { return load(reinterpret_cast<const std::uint32_t*>(data + at * width)); }

  HWY_INLINE Vec<float> half(int at) const {
    if constexpr (has_half_instructions) return load_wide(reinterpret_cast<const Half*>(data + at * width));
    float values[width];
    for (int i = 0; i < width; ++i) values[i] = half_at(data + at * width + 2 * i);
    return load(values);
  }

  /// As `bits_of_bytes`.
  HWY_INLINE Quads bits(int at, int first, int count) const {
    return hn::And(hn::ShiftRightSame(word(at), first), splat(bits_of_bytes(~0U, 0, count)));
  }
};

HWY_INLINE Quads joined(Quads nibbles, Quads high) { return hn::Or(nibbles, hn::ShiftLeft<4>(high)); }
HWY_INLINE Vec<float> as_floats(Sums values) { return hn::ConvertTo(Tag<float>(), values); }

// The three functions of a `WeightBlock`, for a panel. backend/weight_blocks.hpp describes the bits.

template <WeightFormat Format>
HWY_INLINE Quads codes_of(Blocks blocks, int group, int quad) {
  const int i = 4 * quad;
  if constexpr (Format == WeightFormat::q8_0) {
    return blocks.word(2 + i);
  } else if constexpr (Format == WeightFormat::q4_0) {
    return blocks.bits(2 + i % 16, i / 16 * 4, 4);
  } else if constexpr (Format == WeightFormat::q5_0 || Format == WeightFormat::q5_1) {
    constexpr int start = Format == WeightFormat::q5_0 ? 2 : 4;
    return joined(blocks.bits(start + 4 + i % 16, i / 16 * 4, 4), blocks.bits(start, quad, 1));
  } else if constexpr (Format == WeightFormat::q4_k) {
    return blocks.bits(16 + group / 2 * 32 + i, group % 2 * 4, 4);
  } else if constexpr (Format == WeightFormat::q5_k) {
    return joined(blocks.bits(48 + group / 2 * 32 + i, group % 2 * 4, 4), blocks.bits(16 + i, group, 1));
  } else {
    return joined(blocks.bits(group / 4 * 64 + group % 2 * 32 + i, group / 2 % 2 * 4, 4),
                  blocks.bits(128 + group / 4 * 32 + i, group % 4 * 2, 2));
  }
}

/// The scale, or with `which` at 1 the negated offset, of a group of Q4_K or Q5_K.
HWY_INLINE Vec<float> group_part(Blocks blocks, int group, int which) {
  const Quads factors = group < 4 ? blocks.bits(4 + 4 * which, 0, 6)
                                  : joined(blocks.bits(12, 4 * which, 4), blocks.bits(4 + 4 * which, 6, 2));
  return hn::Mul(blocks.half(2 * which), as_floats(signed_byte(factors, group % 4 * 8)));
}

template <class Block>
HWY_INLINE Vec<float> scale_of(Blocks blocks, int group, int span) {
  if constexpr (Block::format == WeightFormat::q6_k)
    return hn::Mul(blocks.half(208),
                   as_floats(signed_byte(blocks.word(192 + group / 2 * 4), group % 2 * 16 + span * 8)));
  else
    return Block::values == group_size ? blocks.half(0) : group_part(blocks, group, 0);
}

template <class Block>
HWY_INLINE Vec<float> offset_of(Blocks blocks, int group) {
  return Block::values == group_size ? blocks.half(2) : hn::Neg(group_part(blocks, group, 1));
}

/// One group of weights of each output of a panel.
template <class Block>
struct WeightGroup {
  static constexpr int spans = group_size / Block::scale_span;

  HWY_INLINE WeightGroup(Blocks blocks, int group) {
#pragma GCC unroll 8
    for (int quad = 0; quad < group_quads; ++quad) codes[quad] = codes_of<Block::format>(blocks, group, quad);
#pragma GCC unroll 2
    for (int span = 0; span < spans; ++span) scales[span] = scale_of<Block>(blocks, group, span);
    offset = Block::has_offset ? offset_of<Block>(blocks, group) : hn::Zero(Tag<float>());
  }

  /// All the arithmetic of the product is here, so it is the same for any number of rows.
  HWY_INLINE Vec<float> add_product(Vec<float> sums, const InputGroup& in) const {
#pragma GCC unroll 2
    for (int span = 0; span < spans; ++span) {
      const Sums dots = add_byte_products<Block::bits, group_quads / spans>(
          splat(Block::zero == 0 ? 0 : in.corrections[span]), codes + span * group_quads / spans,
          in.codes + span * Block::scale_span);
      sums = hn::MulAdd(as_floats(dots), hn::Mul(scales[span], splat(in.scale)), sums);
    }
    return Block::has_offset ? hn::MulAdd(offset, splat(in.total), sums) : sums;
  }

  Quads codes[group_quads];
  Vec<float> scales[spans];
  Vec<float> offset;
};

template <class Block>
const std::uint8_t* panel_at(const QuantizedProduct& job, std::int64_t column) {
  return job.panels + column * (job.groups * group_size / Block::values * Block::bytes);
}

HWY_INLINE void write_sums(const QuantizedProduct& job, std::int64_t row, std::int64_t column, Vec<float> sums) {
  float* const out = job.out + job.out_rows[row] + column;
  const float* const bias = job.bias ? job.bias + column : nullptr;
  if (column + width <= job.columns) return store(out, bias ? hn::Add(sums, load(bias)) : sums);
  float values[width];
  store(values, sums);
  for (std::int64_t i = 0; i < job.columns - column; ++i) out[i] = bias ? values[i] + bias[i] : values[i];
}

/// Asks for a group's share of the weights that lie some way after `blocks`.
template <class Block>
HWY_INLINE void fetch_ahead(const std::uint8_t* blocks, int group) {
  constexpr std::uintptr_t lead = 2048;
  constexpr std::int64_t share = Block::bytes * width * group_size / Block::values;
  constexpr std::int64_t lines = divide_up(share, 64);
  Upcoming upcoming = upcoming_at(blocks + group * share, 64, lead);
#pragma GCC unroll 9
  for (int line = 0; line < lines; ++line) upcoming.fetch();
}

/// One row waits for memory, which delivers the most to a few long streams that the processor fetches by itself.
constexpr int streams = 4;

/// One row times the panels at `column` and at every `gap` columns after it.
template <class Block>
HWY_INLINE void multiply_row(const QuantizedProduct& job, std::int64_t column, std::int64_t gap) {
  const std::uint8_t* blocks = panel_at<Block>(job, column);
  const std::int64_t distance = panel_at<Block>(job, gap) - job.panels;
  Vec<float> sums[streams];
#pragma GCC unroll 4
  for (int i = 0; i < streams; ++i) sums[i] = hn::Zero(Tag<float>());
  for (const InputGroup* in = job.inputs; in != job.inputs + job.groups; blocks += Block::bytes * width) {
    for (int group = 0; group < Block::values / group_size; ++group, ++in) {
#pragma GCC unroll 4
      for (int i = 0; i < streams; ++i) {
        // Its blocks are read from the end first, which the processor does not follow.
        if constexpr (Block::format == WeightFormat::q6_k) fetch_ahead<Block>(blocks + i * distance, group);
        sums[i] = WeightGroup<Block>({blocks + i * distance}, group).add_product(sums[i], *in);
      }
    }
  }
#pragma GCC unroll 4
  for (int i = 0; i < streams; ++i) write_sums(job, 0, column + i * gap, sums[i]);
}

/// All rows times the panel at `column`.
template <class Block>
HWY_INLINE void multiply_rows(const QuantizedProduct& job, std::int64_t column) {
  constexpr int groups = Block::values / group_size;
  const std::int64_t rows = job.out_rows.count;
  const std::uint8_t* blocks = panel_at<Block>(job, column);
  Vec<float> sums[most_strip_rows];
  for (std::int64_t row = 0; row < rows; ++row) sums[row] = hn::Zero(Tag<float>());
  for (const InputGroup* in = job.inputs; in != job.inputs + job.groups * rows; blocks += Block::bytes * width) {
    for (int group = 0; group < groups; ++group) {
      fetch_ahead<Block>(blocks, group);
      const WeightGroup<Block> weights({blocks}, group);
#pragma GCC unroll 2
      for (Vec<float>* sum = sums; sum != sums + rows; ++sum) *sum = weights.add_product(*sum, *in++);
    }
  }
  for (std::int64_t row = 0; row < rows; ++row) write_sums(job, row, column, sums[row]);
}

template <class Block>
void multiply(const QuantizedProduct& given) {
  const QuantizedProduct job = given;  // a store of a vector may alias anything else
  const std::int64_t gap = job.out_rows.count == 1 ? job.columns / (streams * width) * width : 0;
  for (std::int64_t column = 0; column < gap; column += width) multiply_row<Block>(job, column, gap);
  for (std::int64_t column = streams * gap; column < job.columns; column += width) multiply_rows<Block>(job, column);
}

/// The greatest magnitude in a group. As integers, a NaN is the greatest of all.
HWY_INLINE float greatest_of(const float* values) {
  const Tag<std::int32_t> d;
  Sums greatest = hn::Zero(d);
#pragma GCC unroll 8
  for (std::int64_t i = 0; i < group_size; i += width)
    greatest = hn::Max(greatest, hn::BitCast(d, hn::Abs(load(values + i))));
  return bit_cast<float>(hn::GetLane(hn::MaxOfLanes(d, greatest)));
}

template <int Zero, int Span>
void quantize(InputGroup* out, std::int64_t stride, const float* row, std::int64_t groups) {
  for (std::int64_t group = 0; group < groups; ++group, row += group_size) {
    InputGroup& to = out[group * stride];
    const float greatest = greatest_of(row);
    // Below this, the inverse of the scale would overflow.
    constexpr float least = 0x1p-120F;
    if (!(greatest >= least && greatest <= std::numeric_limits<float>::max())) {
      to = {};
      to.scale = greatest < least ? 0 : std::numeric_limits<float>::quiet_NaN();
      continue;
    }
    const Vec<float> inverse = splat(127 / greatest);
    std::int32_t total = 0;
#pragma GCC unroll 2
    for (int first = 0; first < group_size; first += Span) {
      Sums sums = hn::Zero(Tag<std::int32_t>());
#pragma GCC unroll 8
      for (std::int64_t i = first; i < first + Span; i += width) {
        const hn::Rebind<std::int8_t, Tag<float>> bytes;
        const Sums codes = hn::NearestInt(hn::Mul(load(row + i), inverse));
        hn::StoreU(hn::DemoteTo(bytes, codes), bytes, to.codes + i);
        sums = hn::Add(sums, codes);
      }
      const std::int32_t sum = sum_of_lanes<std::int32_t>(sums);
      to.corrections[first / Span] = -Zero * sum;
      total += sum;
    }
    to.scale = greatest / 127;
    to.total = to.scale * static_cast<float>(total);
  }
}

QuantizedLoops loops() {
  QuantizedLoops all{width, {}};
  for (const WeightFormatInfo& info : weight_formats) {
    if (!is_quantized(info.format)) continue;
    all.formats[static_cast<int>(info.format)] = with_weight_block(info.format, [](auto kind) {
      using Block = decltype(kind);
      return FormatLoops{&quantize<Block::zero, Block::scale_span>, &multiply<Block>};
    });
  }
  return all;
}

}  // namespace
}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace axial::detail::kernels::cpu {

HWY_EXPORT(loops);

const QuantizedLoops& quantized_loops() { return AXIAL_CHOSEN(loops); }

}  // namespace axial::detail::kernels::cpu
#endif

// Copies, transpositions and 16-bit conversions.
#include "simd/copy.hpp"

#include "simd/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/copy.cpp"
#include <hwy/foreach_target.h>

#include "simd/common-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace axial::detail::kernels::cpu::HWY_NAMESPACE {
namespace {

/// Copies `Width` to `2 * Width` bytes of each row, with two moves that may overlap.
template <std::size_t Width>
void copy_short_rows(std::uint8_t* out, std::int64_t out_stride, const std::uint8_t* in, std::int64_t in_stride,
                     std::int64_t rows, std::int64_t bytes) {
  const std::int64_t last = bytes - static_cast<std::int64_t>(Width);
  for (std::int64_t row = 0; row < rows; ++row) {
    std::memcpy(out + row * out_stride, in + row * in_stride, Width);
    std::memcpy(out + row * out_stride + last, in + row * in_stride + last, Width);
  }
}

inline void copy_rows(void* to, std::int64_t out_stride, const void* from, std::int64_t in_stride, std::int64_t rows,
                      std::int64_t bytes) {
  auto* out = static_cast<std::uint8_t*>(to);
  const auto* in = static_cast<const std::uint8_t*>(from);
  constexpr std::int64_t step = lanes<std::uint8_t>;
  if (bytes >= 1024 || (step < 16 && bytes > 64)) {
    for (std::int64_t row = 0; row < rows; ++row) {
      std::memcpy(out + row * out_stride, in + row * in_stride, static_cast<std::size_t>(bytes));
    }
  } else if (bytes >= 64) {
    for (std::int64_t row = 0; row < rows; ++row) {
      std::uint8_t* target = out + row * out_stride;
      const std::uint8_t* source = in + row * in_stride;
      for (std::int64_t i = 0; i < bytes - step; i += step) store(target + i, load(source + i));
      store(target + bytes - step, load(source + bytes - step));
    }
  } else {
    const auto copy = bytes >= 32   ? copy_short_rows<32>
                      : bytes >= 16 ? copy_short_rows<16>
                      : bytes >= 8  ? copy_short_rows<8>
                      : bytes >= 4  ? copy_short_rows<4>
                      : bytes >= 2  ? copy_short_rows<2>
                                    : copy_short_rows<1>;
    if (bytes > 0) copy(out, out_stride, in, in_stride, rows, bytes);
  }
}

inline void stream(void* to, const void* from, std::int64_t bytes) {
  auto* out = static_cast<std::uint8_t*>(to);
  const auto* in = static_cast<const std::uint8_t*>(from);
  // Only whole cache lines gain from it.
  const auto head = std::min(bytes, static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(out) % 64));
  const std::int64_t end = lanes<std::uint8_t> < 16 ? head : head + (bytes - head) / 64 * 64;
  if (head > 0) std::memcpy(out, in, static_cast<std::size_t>(head));
  for (std::int64_t i = head; i < end; i += lanes<std::uint8_t>) hn::Stream(load(in + i), Tag<std::uint8_t>(), out + i);
  if (end < bytes) std::memcpy(out + end, in + end, static_cast<std::size_t>(bytes - end));
}

inline void end_streaming() { hwy::FlushStream(); }

HWY_INLINE void transpose_singly(float* out, std::int64_t out_stride, const float* in, std::int64_t in_stride,
                                 std::int64_t rows, std::int64_t columns) {
  for (std::int64_t r = 0; r < rows; ++r) {
    for (std::int64_t c = 0; c < columns; ++c) std::memcpy(out + r * out_stride + c, in + c * in_stride + r, 4);
  }
}

#if HWY_TARGET == HWY_SCALAR

inline void transpose(float* out, std::int64_t out_stride, const float* in, std::int64_t in_stride, std::int64_t rows,
                      std::int64_t columns) {
  constexpr std::int64_t block_side = 16;
  for (std::int64_t c = 0; c < columns; c += block_side) {
    transpose_singly(out + c, out_stride, in + c * in_stride, in_stride, rows, std::min(block_side, columns - c));
  }
}

#else

using TileTag = hn::CappedTag<float, 8>;
inline constexpr std::int64_t tile_width = static_cast<std::int64_t>(hn::MaxLanes(TileTag()));

/// Four floats of `in`, beside those four rows further if the tile is wide enough. The load does this part of the
/// transposition, which spares the slow shuffles across the halves of a register.
template <class D>
HWY_INLINE hn::Vec<D> load_quads(D d, const float* in, [[maybe_unused]] std::int64_t stride) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    return hn::LoadU(d, in);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, hn::LoadU(half, in + 4 * stride), hn::LoadU(half, in));
  }
}

/// Writes 4 rows of `tile_width` columns.
HWY_INLINE void transpose_tile(float* out, std::int64_t out_stride, const float* in, std::int64_t in_stride) {
  const TileTag d;
  const hn::Repartition<std::uint64_t, TileTag> pairs;
  const auto a = load_quads(d, in, in_stride);
  const auto b = load_quads(d, in + in_stride, in_stride);
  const auto c = load_quads(d, in + 2 * in_stride, in_stride);
  const auto e = load_quads(d, in + 3 * in_stride, in_stride);
  const auto ab_low = hn::BitCast(pairs, hn::InterleaveLower(d, a, b));
  const auto ab_high = hn::BitCast(pairs, hn::InterleaveUpper(d, a, b));
  const auto ce_low = hn::BitCast(pairs, hn::InterleaveLower(d, c, e));
  const auto ce_high = hn::BitCast(pairs, hn::InterleaveUpper(d, c, e));
  hn::StoreU(hn::BitCast(d, hn::InterleaveLower(pairs, ab_low, ce_low)), d, out);
  hn::StoreU(hn::BitCast(d, hn::InterleaveUpper(pairs, ab_low, ce_low)), d, out + out_stride);
  hn::StoreU(hn::BitCast(d, hn::InterleaveLower(pairs, ab_high, ce_high)), d, out + 2 * out_stride);
  hn::StoreU(hn::BitCast(d, hn::InterleaveUpper(pairs, ab_high, ce_high)), d, out + 3 * out_stride);
}

/// At least 4 rows and `tile_width` columns. The last tiles overlap the ones before, so there is no scalar edge.
HWY_INLINE void transpose_block(float* out, std::int64_t out_stride, const float* in, std::int64_t in_stride,
                                std::int64_t rows, std::int64_t columns) {
  for (std::int64_t row = 0; row < rows; row += 4) {
    const std::int64_t r = std::min(row, rows - 4);
    for (std::int64_t column = 0; column < columns; column += tile_width) {
      const std::int64_t c = std::min(column, columns - tile_width);
      transpose_tile(out + r * out_stride + c, out_stride, in + c * in_stride + r, in_stride);
    }
  }
}

inline constexpr std::int64_t block_side = 64;

/// A whole block whose rows are a multiple of 1 KiB apart, and so compete for a few sets of the cache. It writes whole
/// cache lines, and moves along diagonals, so that successive tiles fall into other sets on both sides.
HWY_INLINE void transpose_diagonally(float* out, std::int64_t out_stride, const float* in, std::int64_t in_stride) {
  constexpr std::int64_t line = 16;
  for (std::int64_t start = 0; start < block_side; start += 8) {
    for (std::int64_t column = 0; column < block_side; column += line) {
      const std::int64_t row = (start + column) % block_side;
      HWY_ALIGN float lines[8 * line];
#pragma GCC unroll 4
      for (std::int64_t c = 0; c < line; c += tile_width) {
        transpose_tile(lines + c, line, in + (column + c) * in_stride + row, in_stride);
        transpose_tile(lines + 4 * line + c, line, in + (column + c) * in_stride + row + 4, in_stride);
      }
#pragma GCC unroll 32
      for (std::int64_t i = 0; i < 8 * line; i += lanes<float>) {
        store(out + (row + i / line) * out_stride + column + i % line, load(lines + i));
      }
    }
  }
}

/// Interleaves 2 to 4 long rows of `in`, such as the planes of an image. Returns how many positions it did.
inline std::int64_t interleave(float* out, const float* in, std::int64_t stride, std::int64_t count,
                               std::int64_t ways) {
  const Tag<float> d;
  std::int64_t i = 0;
  for (; i + lanes<float> <= count; i += lanes<float>) {
    const auto a = load(in + i);
    const auto b = load(in + stride + i);
    if (ways == 2)
      hn::StoreInterleaved2(a, b, d, out + 2 * i);
    else if (ways == 3)
      hn::StoreInterleaved3(a, b, load(in + 2 * stride + i), d, out + 3 * i);
    else
      hn::StoreInterleaved4(a, b, load(in + 2 * stride + i), load(in + 3 * stride + i), d, out + 4 * i);
  }
  return i;
}

/// The inverse, for 2 or 3 rows; 4 fill a tile.
inline std::int64_t deinterleave(float* out, std::int64_t stride, const float* in, std::int64_t count,
                                 std::int64_t ways) {
  const Tag<float> d;
  std::int64_t i = 0;
  for (; i + lanes<float> <= count; i += lanes<float>) {
    Vec<float> a, b, c;
    if (ways == 2) {
      hn::LoadInterleaved2(d, in + 2 * i, a, b);
    } else {
      hn::LoadInterleaved3(d, in + 3 * i, a, b, c);
      store(out + 2 * stride + i, c);
    }
    store(out + i, a);
    store(out + stride + i, b);
  }
  return i;
}

inline void transpose(float* out, std::int64_t out_stride, const float* in, std::int64_t in_stride, std::int64_t rows,
                      std::int64_t columns) {
  if (rows < 4 || columns < tile_width) {
    const bool to_pixels = 2 <= columns && columns <= 4 && out_stride == columns;
    const bool to_planes = !to_pixels && 2 <= rows && rows <= 3 && in_stride == rows;
    const std::int64_t r = to_pixels ? interleave(out, in, in_stride, rows, columns) : 0;
    const std::int64_t c = to_planes ? deinterleave(out, out_stride, in, columns, rows) : 0;
    return transpose_singly(out + r * out_stride + c, out_stride, in + c * in_stride + r, in_stride, rows - r,
                            columns - c);
  }
  if (columns == strip_columns) {
    // A strip of a larger transposition, which comes from main memory: the next strip is fetched meanwhile.
    const auto next =
        reinterpret_cast<std::uintptr_t>(in) + static_cast<std::uintptr_t>(strip_columns * in_stride) * sizeof(float);
    std::int64_t r = 0;
    for (; r + 16 <= rows; r += 16) {
#pragma GCC unroll 8
      for (std::int64_t c = 0; c < strip_columns; ++c) {
        const std::uintptr_t line = next + static_cast<std::uintptr_t>(c * in_stride + r) * sizeof(float);
        // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the end, where a pointer may not point
        __builtin_prefetch(reinterpret_cast<const void*>(line), 0, 2);
      }
#pragma GCC unroll 4
      for (std::int64_t i = r; i < r + 16; i += 4) {
        for (std::int64_t c = 0; c < strip_columns; c += tile_width)
          transpose_tile(out + i * out_stride + c, out_stride, in + c * in_stride + i, in_stride);
      }
    }
    r = std::min(r, rows - 4);
    return transpose_block(out + r * out_stride, out_stride, in + r, in_stride, rows - r, strip_columns);
  }
  const bool collides = out_stride % 256 == 0 || in_stride % 256 == 0;
  for (std::int64_t row = 0; row < rows; row += block_side) {
    const std::int64_t r = std::min(row, rows - 4);
    for (std::int64_t column = 0; column < columns; column += block_side) {
      const std::int64_t c = std::min(column, columns - tile_width);
      float* const to = out + r * out_stride + c;
      const float* const from = in + c * in_stride + r;
      if (collides && r + block_side <= rows && c + block_side <= columns)
        transpose_diagonally(to, out_stride, from, in_stride);
      else
        transpose_block(to, out_stride, from, in_stride, std::min(block_side, rows - r),
                        std::min(block_side, columns - c));
    }
  }
}

#endif

inline void widen(float* out, const void* in, Type in_type, std::int64_t count) {
  const auto* bits = static_cast<const std::uint16_t*>(in);
  const Tag<float> d;
  const hn::RebindToUnsigned<Tag<float>> words;
  std::int64_t i = 0;
  if (in_type == Type::bf16) {
    for (; i + lanes<float> <= count; i += lanes<float>) {
      const auto narrow = hn::LoadU(hn::Rebind<std::uint16_t, Tag<float>>(), bits + i);
      store(out + i, hn::BitCast(d, hn::ShiftLeft<16>(hn::PromoteTo(words, narrow))));
    }
    for (; i < count; ++i) out[i] = BFloat16Format::decode(bits[i]);
    return;
  }
  for (; has_half_instructions && i + lanes<float> <= count; i += lanes<float>)
    store(out + i, load_wide(static_cast<const Half*>(in) + i));
  for (; i < count; ++i) out[i] = HalfFormat::decode(bits[i]);
}

inline void narrow(void* out, Type out_type, const float* in, std::int64_t count) {
  auto* bits = static_cast<std::uint16_t*>(out);
  if (out_type == Type::bf16) {
    // Highway's own demotion truncates.
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i) bits[i] = BFloat16Format::encode(in[i]);
    return;
  }
  const hn::Rebind<hwy::float16_t, Tag<float>> halves;
  std::int64_t i = 0;
  for (; has_half_instructions && i + lanes<float> <= count; i += lanes<float>) {
    hn::StoreU(hn::DemoteTo(halves, load(in + i)), halves, reinterpret_cast<hwy::float16_t*>(bits + i));
  }
  for (; i < count; ++i) bits[i] = HalfFormat::encode(in[i]);
}

CopyLoops loops() { return {&copy_rows, &stream, &end_streaming, &transpose, &widen, &narrow}; }

}  // namespace
}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace axial::detail::kernels::cpu {

HWY_EXPORT(loops);

const CopyLoops& copy_loops() { return AXIAL_CHOSEN(loops); }

}  // namespace axial::detail::kernels::cpu
#endif

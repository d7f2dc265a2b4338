// The register tiles of the matrix product.
#include "simd/product.hpp"

#include "simd/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/product.cpp"
#include <hwy/foreach_target.h>

#include "simd/common-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace axial::detail::kernels::cpu::HWY_NAMESPACE {
namespace {

/// The vectors in a row of a tile: its 6 rows then take three quarters of the 16 or 32 registers.
inline constexpr int tile_vectors = (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3) || HWY_ARCH_ARM_A64 ? 4 : 2;

template <class T>
constexpr std::int64_t panel_width = tile_vectors* lanes<T>;

/// Adds column `k` of `a` times the row `b` to `sums`. A tile of few rows may span several panels.
template <class T, int Rows, int Vectors, class B>
HWY_INLINE void add_outer_product(Vec<T> (&sums)[Rows][Vectors], const T* const* a, std::int64_t k, const B* b,
                                  std::int64_t panel_stride) {
  Vec<T> right[Vectors];
#pragma GCC unroll 8
  for (int v = 0; v < Vectors; ++v)
    right[v] = load_wide(b + v / tile_vectors * panel_stride + v % tile_vectors * lanes<T>);
#pragma GCC unroll 6
  for (int r = 0; r < Rows; ++r) {
    const Vec<T> left = splat(a[r][k]);
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) sums[r][v] = hn::MulAdd(left, right[v], sums[r][v]);
  }
}

/// How many bytes ahead a stream from main memory is asked for.
inline constexpr std::uintptr_t stream_lead = 2048;

/// `c = a * b + addend`, for one tile; the rows of `addend` may be null.
template <class T, int Rows, int Vectors, class B>
HWY_INLINE void multiply_tile(const T* const* a, const B* b, std::int64_t b_stride, std::int64_t depth, T* const* c,
                              const T* const* addend, std::int64_t column, Upcoming upcoming,
                              std::int64_t panel_stride = 0) {
  Vec<T> sums[Rows][Vectors];
#pragma GCC unroll 6
  for (int r = 0; r < Rows; ++r) {
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) sums[r][v] = hn::Zero(Tag<T>());
  }
  // Unrolling by hand, to prefetch less often, makes g++ spill a sum.
#pragma GCC unroll 4
  for (std::int64_t k = 0; k < depth; ++k) {
    if constexpr (Vectors <= tile_vectors) upcoming.fetch();
    add_outer_product<T>(sums, a, k, b + k * b_stride, panel_stride);
  }
#pragma GCC unroll 6
  for (int r = 0; r < Rows; ++r) {
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) {
      const std::int64_t at = column + v * lanes<T>;
      store(c[r] + at, addend[0] ? hn::Add(sums[r][v], load(addend[r] + at)) : sums[r][v]);
    }
  }
}

/// The last, narrower panel, with as few vectors as cover its `width`.
template <class T, int Rows, int Vectors, class B>
void multiply_edge(const T* const* a, const B* b, std::int64_t b_stride, std::int64_t depth, T* const* c,
                   const T* const* addend, std::int64_t column, std::int64_t width) {
  if constexpr (Vectors > 1 && std::is_same_v<T, B>) {
    if (width <= (Vectors - 1) * lanes<T>) {
      return multiply_edge<T, Rows, Vectors - 1>(a, b, b_stride, depth, c, addend, column, width);
    }
  }
  T tile[Rows][Vectors * lanes<T>];
  T* rows[Rows];
  const T* const nothing[Rows] = {};
  for (int r = 0; r < Rows; ++r) rows[r] = tile[r];
  multiply_tile<T, Rows, Vectors>(a, b, b_stride, depth, rows, nothing, 0, upcoming_at(a[0], 0));
  for (int r = 0; r < Rows; ++r) {
    for (std::int64_t i = 0; i < width; ++i) c[r][column + i] = tile[r][i] + (addend[0] ? addend[r][column + i] : T{0});
  }
}

/// `Rows` rows, or as many as are `left`, across all panels. Their part of `a` stays in the L1 cache meanwhile.
template <class T, class B, int Rows>
HWY_NOINLINE void multiply_rows(const BlockProduct<T>& block, std::int64_t first, std::int64_t left) {
  if constexpr (Rows > 1) {
    if (left < Rows) return multiply_rows<T, B, Rows - 1>(block, first, left);
  }
  const T* a[Rows];
  T* c[Rows];
  const T* addend[Rows];
  for (int r = 0; r < Rows; ++r) {
    a[r] = block.a + block.a_rows[first + r];
    c[r] = block.c + block.c_rows[first + r];
    addend[r] = block.accumulate ? c[r] : block.bias;
  }
  // The next rows of `a` may have to come from main memory, so each panel asks for one of them. If there are none, `b`
  // has not been read before, and it is that which must be asked for.
  const B* const b = static_cast<const B*>(block.b);
  std::int64_t ahead = first + Rows;
  const std::int64_t last_ahead = std::min(ahead + tile_rows, block.a_rows.count);
  std::int64_t column = 0;
  std::int64_t panel = 0;
  // One or two rows would leave the multipliers waiting for their few sums.
  if constexpr (constexpr int panels = 8 / (Rows * tile_vectors); panels > 1) {
    for (; column + panels * panel_width<T> <= block.columns;
         column += panels * panel_width<T>, panel += panels * block.b_panel_stride)
      multiply_tile<T, Rows, panels * tile_vectors>(a, b + panel, block.b_row_stride, block.depth, c, addend, column,
                                                    {}, block.b_panel_stride);
  }
  for (; column + panel_width<T> <= block.columns; column += panel_width<T>, panel += block.b_panel_stride) {
#pragma GCC unroll 6
    for (int r = 0; r < Rows; ++r) hwy::Prefetch(c[r] + column);
    const Upcoming upcoming = ahead < last_ahead ? upcoming_at(block.a + block.a_rows[ahead++], 1)
                                                 : upcoming_at(b + panel, block.b_row_stride, stream_lead);
    multiply_tile<T, Rows, tile_vectors>(a, b + panel, block.b_row_stride, block.depth, c, addend, column, upcoming);
  }
  if (column == block.columns) return;
  multiply_edge<T, Rows, tile_vectors>(a, b + panel, block.b_row_stride, block.depth, c, addend, column,
                                       block.columns - column);
}

template <class T, class B>
void multiply(const BlockProduct<T>& block) {
  for (std::int64_t row = 0; row < block.rows;) {
    // Two tiles of 4 rows keep the multipliers busier than one of 6 and one of 2.
    const std::int64_t left = block.rows - row;
    const std::int64_t rows =
        left == tile_rows + 1 || left == tile_rows + 2 ? 4 : std::min<std::int64_t>(left, tile_rows);
    multiply_rows<T, B, tile_rows>(block, block.first_row + row, rows);
    row += rows;
  }
}

template <class T, int Count>
HWY_INLINE void dots_of(T* out, const T* a, const T* b, const Offsets& rows, std::int64_t first, std::int64_t depth) {
  constexpr std::int64_t step = 2 * lanes<T>;
  const T* others[Count];
  double totals[Count] = {};
  for (int i = 0; i < Count; ++i) others[i] = b + rows[first + i];
  std::int64_t k = 0;
  while (k + step <= depth) {
    Vec<T> sums[Count][2];
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) sums[i][0] = sums[i][1] = hn::Zero(Tag<T>());
    for (const std::int64_t end = std::min(depth, k + sum_block); k + step <= end; k += step) {
#pragma GCC unroll 4
      for (int i = 0; i < Count; ++i) {
        upcoming_at(others[i] + k, 0, stream_lead).fetch();
        sums[i][0] = hn::MulAdd(load(a + k), load(others[i] + k), sums[i][0]);
        sums[i][1] = hn::MulAdd(load(a + k + lanes<T>), load(others[i] + k + lanes<T>), sums[i][1]);
      }
    }
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) totals[i] += sum_of_lanes<T>(hn::Add(sums[i][0], sums[i][1]));
  }
  for (int i = 0; i < Count; ++i) {
    for (std::int64_t rest = k; rest < depth; ++rest) totals[i] += a[rest] * others[i][rest];
    out[first + i] = static_cast<T>(totals[i]);
  }
}

template <class T>
void dots(T* out, const T* a, const T* b, const Offsets& rows, std::int64_t depth) {
  std::int64_t i = 0;
  for (; i + 4 <= rows.count; i += 4) dots_of<T, 4>(out, a, b, rows, i, depth);
  for (; i < rows.count; ++i) dots_of<T, 1>(out, a, b, rows, i, depth);
}

template <class T>
constexpr auto halves_loop() -> void (*)(const BlockProduct<T>&) {
  if constexpr (has_half_instructions && std::is_same_v<T, float>)
    return &multiply<T, Half>;
  else
    return nullptr;
}

template <class T>
constexpr ProductLoops<T> loops_of{lanes<T>, panel_width<T>, &multiply<T, T>, halves_loop<T>(), &dots<T>};

ForFloats<ProductLoops> loops() { return {loops_of<float>, loops_of<double>}; }

}  // namespace
}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace axial::detail::kernels::cpu {

HWY_EXPORT(loops);

template <class T>
const ProductLoops<T>& product_loops() {
  return AXIAL_CHOSEN(loops);
}
template const ProductLoops<float>& product_loops();
template const ProductLoops<double>& product_loops();

}  // namespace axial::detail::kernels::cpu
#endif

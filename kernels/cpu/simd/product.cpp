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

template <class B>
HWY_INLINE auto load_right(const B* from) {
  return load_wide(from);
}
HWY_INLINE Vec<float> load_right(const BFloat16* from) {
  const auto bits = hn::LoadU(hn::Rebind<std::uint16_t, Tag<float>>(), reinterpret_cast<const std::uint16_t*>(from));
  return hn::BitCast(Tag<float>(), hn::ShiftLeft<16>(hn::PromoteTo(Tag<std::uint32_t>(), bits)));
}

/// A shift and a mask widen two vectors of `BFloat16` at once, but into the even and the odd columns.
template <class B, int Vectors>
constexpr bool splits_columns = std::is_same_v<B, BFloat16>&& Vectors % 2 == 0 && HWY_TARGET != HWY_SCALAR;

template <class D>
HWY_INLINE void load_even_and_odd(D d, const BFloat16* from, hn::Vec<D>& even, hn::Vec<D>& odd) {
  const hn::RebindToUnsigned<D> words;
  const auto both =
      hn::BitCast(words, hn::LoadU(hn::Repartition<std::uint16_t, D>(), reinterpret_cast<const std::uint16_t*>(from)));
  even = hn::BitCast(d, hn::ShiftLeft<16>(both));
  odd = hn::BitCast(d, hn::And(both, hn::Set(words, 0xFFFF0000U)));
}

template <class T>
HWY_INLINE void put_in_order(Vec<T>& even, Vec<T>& odd) {
  T both[2 * lanes<T>];
  hn::StoreInterleaved2(even, odd, Tag<T>(), both);
  even = load(both);
  odd = load(both + lanes<T>);
}

/// Adds column `k` of `a` times the row `b` to `sums`. A tile of few rows may span several panels.
template <class T, int Rows, int Vectors, class B>
HWY_INLINE void add_outer_product(Vec<T> (&sums)[Rows][Vectors], const T* const* a, std::int64_t k, const B* b,
                                  std::int64_t panel_stride) {
  // The registers have no room for the whole row of a wide tile.
  constexpr int group = Vectors > tile_vectors ? 2 : Vectors;
#pragma GCC unroll 4
  for (int first = 0; first < Vectors; first += group) {
    const B* const from = b + first / tile_vectors * panel_stride + first % tile_vectors * lanes<T>;
    Vec<T> right[group];
#pragma GCC unroll 4
    for (int v = 0; v < group; v += splits_columns<B, Vectors> ? 2 : 1) {
      if constexpr (splits_columns<B, Vectors>)
        load_even_and_odd(Tag<T>(), from + v * lanes<T>, right[v], right[v + 1]);
      else
        right[v] = load_right(from + v * lanes<T>);
    }
#pragma GCC unroll 6
    for (int r = 0; r < Rows; ++r) {
      const Vec<T> left = splat(a[r][k]);
#pragma GCC unroll 4
      for (int v = 0; v < group; ++v) sums[r][first + v] = hn::MulAdd(left, right[v], sums[r][first + v]);
    }
  }
}

/// How many bytes ahead a stream from main memory is asked for.
inline constexpr std::uintptr_t stream_lead = 2048;

/// `c = a * b + addend`, for one tile; the rows of `addend` may be null. A tile of several panels takes every
/// `spread`-th.
template <class T, int Rows, int Vectors, class B>
HWY_INLINE void multiply_tile(const T* const* a, const B* b, std::int64_t b_stride, std::int64_t depth, T* const* c,
                              const T* const* addend, std::int64_t column, Upcoming upcoming,
                              std::int64_t panel_stride = 0, std::int64_t spread = 1) {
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
    add_outer_product<T>(sums, a, k, b + k * b_stride, spread * panel_stride);
  }
#pragma GCC unroll 6
  for (int r = 0; r < Rows; ++r) {
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) {
      if constexpr (splits_columns<B, Vectors>) {
        if (v % 2 == 0) put_in_order<T>(sums[r][v], sums[r][v + 1]);
      }
      const std::int64_t at = column + v / tile_vectors * spread * panel_width<T> + v % tile_vectors * lanes<T>;
      store(c[r] + at, addend[0] ? hn::Add(sums[r][v], load(addend[r] + at)) : sums[r][v]);
    }
  }
}

/// `out = sums + addend`, in ever narrower vectors; `addend` may be null.
template <class D, class T>
HWY_INLINE void finish_row(D d, T* out, const T* sums, const T* addend, std::int64_t count, std::int64_t i = 0) {
  constexpr auto step = static_cast<std::int64_t>(hn::MaxLanes(D()));
  for (; i + step <= count; i += step) {
    const auto sum = hn::LoadU(d, sums + i);
    hn::StoreU(addend ? hn::Add(sum, hn::LoadU(d, addend + i)) : sum, d, out + i);
    if constexpr (step < lanes<T>) {
      i += step;
      break;
    }
  }
  if constexpr (step > 1) finish_row(hn::Half<D>(), out, sums, addend, count, i);
}

/// The last, narrower panel, with as few vectors as cover its `width`.
template <class T, int Rows, int Vectors, class B>
void multiply_edge(const T* const* a, const B* b, std::int64_t b_stride, std::int64_t depth, T* const* c,
                   const T* const* addend, std::int64_t column, std::int64_t width) {
  if constexpr (Vectors > 1) {
    if (width <= (Vectors - 1) * lanes<T>) {
      return multiply_edge<T, Rows, Vectors - 1>(a, b, b_stride, depth, c, addend, column, width);
    }
  }
  T tile[Rows][Vectors * lanes<T>];
  T* rows[Rows];
  const T* const nothing[Rows] = {};
  for (int r = 0; r < Rows; ++r) rows[r] = tile[r];
  multiply_tile<T, Rows, Vectors>(a, b, b_stride, depth, rows, nothing, 0, upcoming_at(a[0], 0));
  for (int r = 0; r < Rows; ++r)
    finish_row(Tag<T>(), c[r] + column, tile[r], addend[0] ? addend[r] + column : nullptr, width);
}

/// `Rows` rows, or as many as are `left`, across all panels. Their part of `a` stays in the L1 cache meanwhile.
/// `wanted` is what to fetch, if the caller knows.
template <class T, class B, int Rows>
HWY_NOINLINE void multiply_rows(const BlockProduct<T>& block, std::int64_t first, std::int64_t left, Upcoming wanted) {
  if constexpr (Rows > 1) {
    if (left < Rows) return multiply_rows<T, B, Rows - 1>(block, first, left, wanted);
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
    // Memory delivers the most to a few long streams, so packed panels are taken from far apart.
    const std::int64_t tiles = block.columns / (panels * panel_width<T>);
    for (std::int64_t tile = 0; tile < tiles; ++tile) {
      const std::int64_t at = block.streams_b ? tile : tile * panels;
      multiply_tile<T, Rows, panels * tile_vectors>(a, b + at * block.b_panel_stride, block.b_row_stride, block.depth,
                                                    c, addend, at * panel_width<T>, {}, block.b_panel_stride,
                                                    block.streams_b ? tiles : 1);
    }
    column = tiles * panels * panel_width<T>;
    panel = tiles * panels * block.b_panel_stride;
  }
  for (; column + panel_width<T> <= block.columns; column += panel_width<T>, panel += block.b_panel_stride) {
#pragma GCC unroll 6
    for (int r = 0; r < Rows; ++r) hwy::Prefetch(c[r] + column);
    const Upcoming upcoming = wanted.address != 0  ? wanted
                              : ahead < last_ahead ? upcoming_at(block.a + block.a_rows[ahead++], 1)
                                                   : upcoming_at(b + panel, block.b_row_stride, stream_lead);
    multiply_tile<T, Rows, tile_vectors>(a, b + panel, block.b_row_stride, block.depth, c, addend, column, upcoming);
  }
  if (column == block.columns) return;
  multiply_edge<T, Rows, tile_vectors>(a, b + panel, block.b_row_stride, block.depth, c, addend, column,
                                       block.columns - column);
}

/// Each tile fetches the next `share` bytes of `wanted`.
template <class T, class B>
HWY_INLINE void multiply_tiles(const BlockProduct<T>& block, Upcoming wanted, std::uintptr_t share) {
  for (std::int64_t row = 0; row < block.rows; wanted.address += share) {
    // Two tiles of 4 rows keep the multipliers busier than one of 6 and one of 2.
    const std::int64_t left = block.rows - row;
    const std::int64_t rows =
        left == tile_rows + 1 || left == tile_rows + 2 ? 4 : std::min<std::int64_t>(left, tile_rows);
    multiply_rows<T, B, tile_rows>(block, block.first_row + row, rows, wanted);
    row += rows;
  }
}

template <class T, class B>
void multiply(const BlockProduct<T>& block) {
  if (!block.streams_b || block.rows <= tile_rows) return multiply_tiles<T, B>(block, {}, 0);
  // The tiles of one panel share the fetching of the next, so that memory is never idle and never waited for.
  const auto step =
      static_cast<std::uintptr_t>(divide_up(panel_width<T> * sizeof(B), divide_up(block.rows, tile_rows)));
  BlockProduct<T> panel = block;
  for (std::int64_t column = 0; column < block.columns; column += panel_width<T>) {
    const B* const b = static_cast<const B*>(block.b) + column / panel_width<T> * block.b_panel_stride;
    panel.b = b;
    panel.c = block.c + column;
    panel.bias = block.bias ? block.bias + column : nullptr;
    panel.columns = std::min(panel_width<T>, block.columns - column);
    const std::uintptr_t next =
        reinterpret_cast<std::uintptr_t>(b) + static_cast<std::uintptr_t>(block.b_panel_stride) * sizeof(B);
    multiply_tiles<T, B>(panel, {next, step}, step * static_cast<std::uintptr_t>(block.depth));
  }
}

template <class T, class B>
void pack(T* out, const void* in, const Offsets& given_rows, std::int64_t columns) {
  const Offsets rows = given_rows;
  constexpr std::int64_t lead = 4;
  for (std::int64_t row = 0; row < rows.count; ++row) {
    const B* const from = static_cast<const B*>(in) + rows[row];
    // The processor's own fetching takes too long to notice such short runs.
    Upcoming upcoming =
        upcoming_at(static_cast<const B*>(in) + rows[std::min(row + lead, rows.count - 1)], panel_width<T>);
    for (std::int64_t column = 0; column < columns; column += panel_width<T>) {
      upcoming.fetch();
      T* const to = out + column * rows.count + row * panel_width<T>;
#pragma GCC unroll 4
      for (std::int64_t i = 0; i < panel_width<T>; i += lanes<T>) store(to + i, load_right(from + column + i));
    }
  }
}

/// Adds up the blocks of four lanes.
template <class D>
HWY_INLINE auto sum_of_quads(D /*d*/, hn::Vec<D> x) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    return x;
  } else {
    const hn::Half<D> half;
    return sum_of_quads(half, hn::Add(hn::LowerHalf(half, x), UpperHalf(half, x)));
  }
}

/// The sums of the lanes of four vectors, which share their shuffles.
template <class T>
HWY_INLINE void store_four_sums(T* out, Vec<T> a, Vec<T> b, Vec<T> c, Vec<T> e) {
  if constexpr (std::is_same_v<T, float> && lanes<T> >= 4) {
    const Tag<T> d;
    const hn::Repartition<std::uint64_t, Tag<T>> pairs;
    const auto ab = hn::BitCast(pairs, hn::Add(InterleaveLower(d, a, b), InterleaveUpper(d, a, b)));
    const auto ce = hn::BitCast(pairs, hn::Add(InterleaveLower(d, c, e), InterleaveUpper(d, c, e)));
    const auto all =
        hn::Add(hn::BitCast(d, InterleaveLower(pairs, ab, ce)), hn::BitCast(d, InterleaveUpper(pairs, ab, ce)));
    hn::StoreU(sum_of_quads(d, all), hn::CappedTag<T, 4>(), out);
  } else {
    out[0] = sum_of_lanes<T>(a);
    out[1] = sum_of_lanes<T>(b);
    out[2] = sum_of_lanes<T>(c);
    out[3] = sum_of_lanes<T>(e);
  }
}

/// `Count` dot products, 1 or 4, of the elements from `k` up to `end`. It writes four sums.
template <class T, int Count, class B>
HWY_INLINE void partial_dots(T* out, const T* const* a, const B* const* b, std::int64_t k, std::int64_t end) {
  Vec<T> sums[Count][2];
#pragma GCC unroll 4
  for (int i = 0; i < Count; ++i) sums[i][0] = sums[i][1] = hn::Zero(Tag<T>());
  for (; k + 2 * lanes<T> <= end; k += 2 * lanes<T>) {
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) {
      upcoming_at(b[i] + k, 0, stream_lead).fetch();
      sums[i][0] = hn::MulAdd(load(a[i] + k), load_right(b[i] + k), sums[i][0]);
      sums[i][1] = hn::MulAdd(load(a[i] + k + lanes<T>), load_right(b[i] + k + lanes<T>), sums[i][1]);
    }
  }
  for (; k < end; k += lanes<T>) {
    // The last vector ends with the row, and its first lanes have been counted.
    const std::int64_t at = std::min(k, end - lanes<T>);
    const auto counted = hn::FirstN(Tag<T>(), static_cast<std::size_t>(k - at));
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i)
      sums[i][0] = hn::Add(sums[i][0], hn::IfThenZeroElse(counted, hn::Mul(load(a[i] + at), load_right(b[i] + at))));
  }
#pragma GCC unroll 4
  for (int i = 0; i < Count; ++i) sums[i][0] = hn::Add(sums[i][0], sums[i][1]);
  store_four_sums(out, sums[0][0], sums[1 % Count][0], sums[2 % Count][0], sums[3 % Count][0]);
}

template <class T, class B, int Count, bool SameA>
HWY_INLINE void dots_from(const Dots<T>& job, std::int64_t first) {
  const T* a[Count];
  const B* b[Count];
#pragma GCC unroll 4
  for (int i = 0; i < Count; ++i) {
    a[i] = SameA ? job.a : job.a + job.a_rows[first + i];
    b[i] = static_cast<const B*>(job.b) + job.rows[first + i];
  }
  // The error of a lane grows with its number of terms.
  constexpr std::int64_t block = std::min(sum_block, 128 * lanes<T>);
  if (Count == 4 && job.depth <= block) return partial_dots<T, Count>(job.out + first, a, b, 0, job.depth);
  double totals[Count] = {};
  for (std::int64_t k = 0; k < job.depth; k += block) {
    T sums[4];
    partial_dots<T, Count>(sums, a, b, k, std::min(job.depth, k + block));
    for (int i = 0; i < Count; ++i) totals[i] += sums[i];
  }
  for (int i = 0; i < Count; ++i) job.out[first + i] = static_cast<T>(totals[i]);
}

template <class T, class B>
void dots(const Dots<T>& given) {
  const Dots<T> job = given;  // a store of a vector may alias anything else
  std::int64_t i = 0;
  for (; !job.a_rows.list && job.a_rows.stride == 0 && i + 4 <= job.rows.count; i += 4)
    dots_from<T, B, 4, true>(job, i);
  for (; i + 4 <= job.rows.count; i += 4) dots_from<T, B, 4, false>(job, i);
  for (; i < job.rows.count; ++i) dots_from<T, B, 1, false>(job, i);
}

/// The terms that an interleaved product adds up at a time. Each is a stream in memory.
inline constexpr int most_terms = 8;

/// `c = a[0] * b[0] + a[1] * b[1] + ...`, perhaps plus `c`, from `i` on in steps of `Vectors`. Returns where it
/// stopped.
template <int Vectors, class D, class T>
HWY_INLINE std::int64_t sum_terms(D d, T* c, const T* const* a, const T* const* b, std::int64_t terms, bool accumulate,
                                  std::int64_t i, std::int64_t count) {
  constexpr auto step = static_cast<std::int64_t>(hn::MaxLanes(D()));
  for (; i + Vectors * step <= count; i += Vectors * step) {
    hn::Vec<D> sums[Vectors];
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v) sums[v] = hn::Zero(d);
    for (std::int64_t k = 0; k < terms; ++k) {
#pragma GCC unroll 4
      for (int v = 0; v < Vectors; ++v)
        sums[v] = hn::MulAdd(hn::LoadU(d, a[k] + i + v * step), hn::LoadU(d, b[k] + i + v * step), sums[v]);
    }
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v)
      hn::StoreU(accumulate ? hn::Add(sums[v], hn::LoadU(d, c + i + v * step)) : sums[v], d, c + i + v * step);
  }
  return i;
}

template <class T>
void multiply_interleaved(const InterleavedProduct<T>& job) {
  const std::int64_t depth = job.a.columns.count;
  for (std::int64_t first = 0; first < depth; first += most_terms) {
    const std::int64_t terms = std::min<std::int64_t>(most_terms, depth - first);
    const bool accumulate = job.accumulate || first > 0;
    const T* a[most_terms];
    const T* b[most_terms];
    for (std::int64_t row = 0; row < job.c.rows.count; ++row) {
      for (std::int64_t k = 0; k < terms; ++k) a[k] = job.a.data + job.a.rows[row] + job.a.columns[first + k];
      for (std::int64_t column = 0; column < job.c.columns.count; ++column) {
        for (std::int64_t k = 0; k < terms; ++k) b[k] = job.b.data + job.b.rows[first + k] + job.b.columns[column];
        T* const c = job.c.data + job.c.rows[row] + job.c.columns[column];
        std::int64_t done = sum_terms<4>(Tag<T>(), c, a, b, terms, accumulate, 0, job.count);
        done = sum_terms<1>(Tag<T>(), c, a, b, terms, accumulate, done, job.count);
        sum_terms<1>(hn::CappedTag<T, 1>(), c, a, b, terms, accumulate, done, job.count);
      }
    }
  }
}

template <class T>
void multiply_tiny(const Elements<T>& c, const Elements<T>& a, const Elements<T>& b) {
  using One = hn::CappedTag<T, 1>;
  const One d;
  const std::int64_t depth = b.rows.count;
  const std::int64_t last = c.columns.count - 1;
  // Four columns share each load of `a`. Those past the last repeat it.
  for (std::int64_t first = 0; first <= last; first += 4) {
    const std::int64_t columns[] = {first, std::min(first + 1, last), std::min(first + 2, last),
                                    std::min(first + 3, last)};
    for (std::int64_t row = 0; row < c.rows.count; ++row) {
      hn::Vec<One> sums[] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
      for (std::int64_t k = 0; k < depth; ++k) {
        const auto factor = hn::LoadU(d, a.data + row * a.rows.stride + k * a.columns.stride);
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i)
          sums[i] =
              hn::MulAdd(factor, hn::LoadU(d, b.data + k * b.rows.stride + columns[i] * b.columns.stride), sums[i]);
      }
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) hn::StoreU(sums[i], d, c.data + row * c.rows.stride + columns[i] * c.columns.stride);
    }
  }
}

template <class T, class B>
constexpr RightLoops<T> right_loops() {
  if constexpr (std::is_same_v<T, Computed<B>> && (has_half_instructions || !std::is_same_v<B, Half>))
    return {&multiply<T, B>, &dots<T, B>, &pack<T, B>};
  else
    return {};
}

template <class T>
constexpr ProductLoops<T> loops_of{
    right_loops<T, T>(),      lanes<T>,         panel_width<T>, right_loops<T, Half>(), right_loops<T, BFloat16>(),
    &multiply_interleaved<T>, &multiply_tiny<T>};

ForFloats<ProductLoops> loops() { return {loops_of<float>, loops_of<double>}; }

}  // namespace
}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
AXIAL_EXPORT_FOR_FLOATS(ProductLoops, product_loops)
#endif

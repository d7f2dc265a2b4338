#include "simd/attention.hpp"

#include "simd/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/attention.cpp"
#include <hwy/foreach_target.h>

#include "simd/exp-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace axial::detail::kernels::cpu::HWY_NAMESPACE {
namespace {

/// So many rows stay in the L1 cache while their columns take turns. Summing in blocks also keeps a long sum accurate.
inline constexpr std::int64_t block_rows = 64;

template <class T>
void exponentiate(const Columns<T>& given, T* factors) {
  const auto [scores, rows, count] = given;
  const Vec<T> zero = hn::Zero(Tag<T>());
  T* const totals = factors;
  T* const shifts = factors + count;
  for (std::int64_t i = 0; i < count; i += lanes<T>) {
    store(totals + i, zero);
    // From the lowest number, minus infinity is still infinitely far.
    store(shifts + i, splat(std::numeric_limits<T>::lowest()));
  }
  // A NaN may get lost here, but it comes back in the exponentials.
  for (std::int64_t first = 0; first < rows; first += block_rows) {
    const std::int64_t last = std::min(rows, first + block_rows) - 1;
    for (std::int64_t i = 0; i < count; i += lanes<T>) {
      Vec<T> largest = hn::Max(load(shifts + i), load(scores + last * count + i));
      for (std::int64_t row = first; row < last; row += 2)
        largest = hn::Max(largest, hn::Max(load(scores + row * count + i), load(scores + (row + 1) * count + i)));
      store(shifts + i, largest);
    }
  }
  for (std::int64_t first = 0; first < rows; first += block_rows) {
    const std::int64_t end = std::min(rows, first + block_rows);
    for (std::int64_t i = 0; i < count; i += lanes<T>) {
      const Vec<T> shift = load(shifts + i);
      Vec<T> sum = zero;
#pragma GCC unroll 2
      for (std::int64_t row = first; row < end; ++row) {
        const Vec<T> weight = exp_of_negative(hn::Sub(load(scores + row * count + i), shift));
        store(scores + row * count + i, weight);
        sum = hn::Add(sum, weight);
      }
      store(totals + i, hn::Add(load(totals + i), sum));
    }
  }
  for (std::int64_t i = 0; i < count; i += lanes<T>) {
    const Vec<T> total = load(totals + i);
    store(factors + i, hn::IfThenZeroElse(hn::Eq(total, zero), hn::Div(splat(T{1}), total)));
  }
}

template <class T>
bool scale(const Columns<T>& given, const T* factors) {
  const Columns<T> columns = given;  // a store of a vector may alias anything else
  auto is_finite = hn::FirstN(Tag<T>(), static_cast<std::size_t>(lanes<T>));
  for (std::int64_t i = 0; i < columns.count; i += lanes<T>) {
    const Vec<T> factor = load(factors + i);
    for (std::int64_t row = 0; row < columns.rows; ++row) {
      T* const place = columns.data + row * columns.count + i;
      const Vec<T> value = hn::Mul(load(place), factor);
      store(place, value);
      is_finite = hn::And(is_finite, hn::Le(hn::Abs(value), splat(std::numeric_limits<T>::max())));
    }
  }
  return hn::AllTrue(Tag<T>(), is_finite);
}

#if HWY_TARGET != HWY_SCALAR
/// Four floats from `column` on, of every fourth of the `rows`.
template <class D>
HWY_INLINE hn::Vec<D> load_quads(D d, const float* const* rows, std::int64_t column) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    return hn::LoadU(d, rows[0] + column);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_quads(half, rows + hn::MaxLanes(D()) / 2, column), load_quads(half, rows, column));
  }
}

/// Writes the four vectors that a row for each lane gives from `column` on.
HWY_INLINE void turn_quads(float* out, std::int64_t pitch, const float* const* rows, std::int64_t column,
                           Vec<float> factor) {
  const Tag<float> d;
  const hn::Repartition<std::uint64_t, Tag<float>> pairs;
  const auto a = hn::Mul(load_quads(d, rows, column), factor);
  const auto b = hn::Mul(load_quads(d, rows + 1, column), factor);
  const auto c = hn::Mul(load_quads(d, rows + 2, column), factor);
  const auto e = hn::Mul(load_quads(d, rows + 3, column), factor);
  const auto ab_low = hn::BitCast(pairs, hn::InterleaveLower(d, a, b));
  const auto ab_high = hn::BitCast(pairs, hn::InterleaveUpper(d, a, b));
  const auto ce_low = hn::BitCast(pairs, hn::InterleaveLower(d, c, e));
  const auto ce_high = hn::BitCast(pairs, hn::InterleaveUpper(d, c, e));
  store(out, hn::BitCast(d, hn::InterleaveLower(pairs, ab_low, ce_low)));
  store(out + pitch, hn::BitCast(d, hn::InterleaveUpper(pairs, ab_low, ce_low)));
  store(out + 2 * pitch, hn::BitCast(d, hn::InterleaveLower(pairs, ab_high, ce_high)));
  store(out + 3 * pitch, hn::BitCast(d, hn::InterleaveUpper(pairs, ab_high, ce_high)));
}
#endif

template <class T>
void turn(const Columns<T>& given, const T* in, std::int64_t count, std::int64_t stride, T factor) {
  const auto [out, width, pitch] = given;
  for (std::int64_t first = 0; first < pitch; first += lanes<T>) {
    const T* rows[lanes<T>];
#pragma GCC unroll 16
    for (int i = 0; i < lanes<T>; ++i) rows[i] = in + std::min(first + i, count - 1) * stride;
    std::int64_t column = 0;
#if HWY_TARGET != HWY_SCALAR
    if constexpr (std::is_same_v<T, float>) {
      for (; column < width; column += 4) turn_quads(out + column * pitch + first, pitch, rows, column, splat(factor));
    }
#endif
    for (; column < width; ++column) {
      for (int i = 0; i < lanes<T>; ++i) out[column * pitch + first + i] = rows[i][column] * factor;
    }
  }
}

template <class T>
void differentiate(const Columns<T>& given, T* factors, T* adjoints, T scale, T* unscaled) {
  const auto [weights, rows, count] = given;
  const Vec<T> zero = hn::Zero(Tag<T>());
  // A smaller weight would bring subnormal numbers, which are slow, into the products.
  constexpr T least =
      std::numeric_limits<T>::min() / std::numeric_limits<T>::epsilon() / std::numeric_limits<T>::epsilon();
  T* const means = factors + count;
  for (std::int64_t i = 0; i < count; i += lanes<T>) store(means + i, zero);
  for (std::int64_t first = 0; first < rows; first += block_rows) {
    const std::int64_t end = std::min(rows, first + block_rows) * count;
    for (std::int64_t i = 0; i < count; i += lanes<T>) {
      const Vec<T> factor = load(factors + i);
      Vec<T> sum = zero;
      for (std::int64_t at = first * count + i; at < end; at += count) {
        const auto is_hidden = hn::Lt(load(weights + at), splat(least));
        const Vec<T> weight = hn::IfThenZeroElse(is_hidden, hn::Mul(load(weights + at), factor));
        sum = hn::Add(sum, hn::IfThenZeroElse(is_hidden, hn::Mul(weight, load(adjoints + at))));
        store(weights + at, weight);
      }
      store(means + i, hn::Add(load(means + i), sum));
    }
  }
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t i = 0; i < count; i += lanes<T>) {
      const std::int64_t at = row * count + i;
      const Vec<T> weight = load(weights + at);
      const Vec<T> adjoint =
          hn::IfThenZeroElse(hn::Eq(weight, zero), hn::Mul(weight, hn::Sub(load(adjoints + at), load(means + i))));
      store(adjoints + at, hn::Mul(adjoint, splat(scale)));
      if (unscaled) store(unscaled + at, adjoint);
    }
  }
}

// A tile of up to three queries by four vectors, and what it is made from, fill the 16 registers of AVX2.
inline constexpr int tile_queries = 3;
inline constexpr int tile_vectors = 4;
/// The keys or values that stay in the L1 cache while the tiles take turns.
inline constexpr std::int64_t block_pairs = 32;

template <class S>
HWY_INLINE auto load_pair(const S* from) {
  if constexpr (std::is_same_v<S, BFloat16>) {
    const auto bits = hn::LoadU(hn::Rebind<std::uint16_t, Tag<float>>(), reinterpret_cast<const std::uint16_t*>(from));
    return hn::BitCast(Tag<float>(), hn::ShiftLeft<16>(hn::PromoteTo(Tag<std::uint32_t>(), bits)));
  } else {
    return load_wide(from);
  }
}

#if HWY_TARGET != HWY_SCALAR
/// Within each 128 bits, the sums of the lower and the upper half of `a`, interleaved with those of `b`.
template <class Lane, class D>
HWY_INLINE hn::Vec<D> add_halves(D d, hn::Vec<D> a, hn::Vec<D> b) {
  const hn::Repartition<Lane, D> parts;
  return hn::Add(hn::BitCast(d, hn::InterleaveLower(parts, hn::BitCast(parts, a), hn::BitCast(parts, b))),
                 hn::BitCast(d, hn::InterleaveUpper(parts, hn::BitCast(parts, a), hn::BitCast(parts, b))));
}

/// Stores the sum of the parts of 128 bits.
template <class D>
HWY_INLINE void store_folded(D d, float* out, hn::Vec<D> parts) {
  if constexpr (hn::MaxLanes(D()) <= 4) {
    hn::StoreU(parts, d, out);
  } else {
    const hn::Half<D> half;
    store_folded(half, out, hn::Add(hn::LowerHalf(half, parts), hn::UpperHalf(half, parts)));
  }
}
#endif

/// Stores the sum of each vector's lanes.
template <class T, int Count>
HWY_INLINE void store_sums(T* out, const Vec<T> (&sums)[Count]) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (std::is_same_v<T, float> && Count == 4) {
    const Tag<T> d;
    return store_folded(
        d, out, add_halves<double>(d, add_halves<float>(d, sums[0], sums[1]), add_halves<float>(d, sums[2], sums[3])));
  }
#endif
  for (int i = 0; i < Count; ++i) out[i] = sum_of_lanes<T>(sums[i]);
}

/// One block of the keys or values, and the rows of one tile of queries.
template <class T, class S>
struct PairBlock {
  T* out;
  const T* in;
  const S* pairs;
  std::int64_t count;
  std::int64_t stride;
  std::int64_t width;
  /// From one row of scores or weights to the next.
  std::int64_t pitch;
  /// What to fetch meanwhile, `step` times as fast as the block is read.
  Upcoming upcoming;

  template <std::size_t Bytes>
  HWY_INLINE void fetch() {
#pragma GCC unroll 4
    for (std::size_t done = 0; done < Bytes; done += 64) Upcoming{upcoming.address + done, 0}.fetch();
    upcoming.address += upcoming.step * Bytes;
  }
};

template <class T, class S, int Queries, int Keys>
HWY_INLINE void score_tile(PairBlock<T, S>& block, std::int64_t first) {
  Vec<T> sums[Queries][Keys];
#pragma GCC unroll 12
  for (int i = 0; i < Queries * Keys; ++i) sums[i / Keys][i % Keys] = splat(T{0});
  const S* const keys = block.pairs + first * block.stride;
  for (std::int64_t d = 0; d < block.width; d += lanes<T>) {
    block.template fetch<Keys * lanes<T> * sizeof(S)>();
    Vec<T> queries[Queries];
#pragma GCC unroll 3
    for (int q = 0; q < Queries; ++q) queries[q] = load(block.in + q * block.width + d);
#pragma GCC unroll 4
    for (int k = 0; k < Keys; ++k) {
      const Vec<T> key = load_pair(keys + k * block.stride + d);
#pragma GCC unroll 3
      for (int q = 0; q < Queries; ++q) sums[q][k] = hn::MulAdd(queries[q], key, sums[q][k]);
    }
  }
#pragma GCC unroll 3
  for (int q = 0; q < Queries; ++q) store_sums<T>(block.out + q * block.pitch + first, sums[q]);
}

template <class T, class S, int Queries>
HWY_NOINLINE void score_block(const PairBlock<T, S>& given) {
  PairBlock<T, S> block = given;  // a store of a vector may alias anything else
  std::int64_t key = 0;
  for (; key + tile_vectors <= block.count; key += tile_vectors) score_tile<T, S, Queries, tile_vectors>(block, key);
  for (; key < block.count; ++key) score_tile<T, S, Queries, 1>(block, key);
}

template <class T, class S, int Queries, int Vectors>
HWY_INLINE void combine_tile(PairBlock<T, S>& block, std::int64_t column) {
  Vec<T> sums[Queries][Vectors];
#pragma GCC unroll 12
  for (int i = 0; i < Queries * Vectors; ++i) sums[i / Vectors][i % Vectors] = splat(T{0});
  const S* const values = block.pairs + column;
  for (std::int64_t key = 0; key < block.count; ++key) {
    block.template fetch<Vectors * lanes<T> * sizeof(S)>();
    Vec<T> weights[Queries];
#pragma GCC unroll 3
    for (int q = 0; q < Queries; ++q) weights[q] = splat(block.in[q * block.pitch + key]);
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v) {
      const Vec<T> value = load_pair(values + key * block.stride + v * lanes<T>);
#pragma GCC unroll 3
      for (int q = 0; q < Queries; ++q) sums[q][v] = hn::MulAdd(weights[q], value, sums[q][v]);
    }
  }
#pragma GCC unroll 12
  for (int i = 0; i < Queries * Vectors; ++i) {
    T* const place = block.out + i / Vectors * block.width + column + i % Vectors * lanes<T>;
    store(place, hn::Add(load(place), sums[i / Vectors][i % Vectors]));
  }
}

template <class T, class S, int Queries>
HWY_NOINLINE void combine_block(const PairBlock<T, S>& given) {
  PairBlock<T, S> block = given;
  constexpr std::int64_t step = tile_vectors * lanes<T>;
  std::int64_t column = 0;
  for (; column + step <= block.width; column += step) combine_tile<T, S, Queries, tile_vectors>(block, column);
  for (; column < block.width; column += lanes<T>) combine_tile<T, S, Queries, 1>(block, column);
}

/// The block to fetch while the one at `key` is used, as the processor's own fetching stops at each page. Rows that lie
/// apart are fetched here at once, and leave nothing to do.
template <class S>
HWY_INLINE Upcoming fetch_after(const PairRows& pairs, std::int64_t key) {
  const std::int64_t later = key + 2 * block_pairs;
  const bool is_own = later < pairs.count;
  const std::int64_t rows = is_own ? later : (later - pairs.count) / block_pairs * block_pairs;
  Upcoming row = upcoming_at(static_cast<const S*>(pairs.data), pairs.stride);
  row.address = (is_own ? row.address : pairs.next) + static_cast<std::uintptr_t>(rows) * row.step;
  if (pairs.stride == pairs.width) return {row.address, 1};
  for (std::int64_t i = 0; i < block_pairs; ++i, row.address += row.step) {
    for (std::uintptr_t done = 0; done < static_cast<std::uintptr_t>(pairs.width) * sizeof(S); done += 64)
      Upcoming{row.address + done, 0}.fetch();
  }
  return {reinterpret_cast<std::uintptr_t>(&pairs), 0};
}

/// `Scores` tells whether it is `out` or `in` that has a column for each of the `pairs`.
template <class T, class S, bool Scores>
void multiply_pairs(T* out, const T* in, std::int64_t count, const PairRows& pairs) {
  using Loop = void (*)(const PairBlock<T, S>&);
  static constexpr Loop loops[tile_queries] = {Scores ? score_block<T, S, 1> : combine_block<T, S, 1>,
                                               Scores ? score_block<T, S, 2> : combine_block<T, S, 2>,
                                               Scores ? score_block<T, S, 3> : combine_block<T, S, 3>};
  if constexpr (!Scores) std::fill_n(out, count * pairs.width, T{0});
  const std::int64_t even_share = divide_up(count, divide_up(count, tile_queries));
  for (std::int64_t key = 0; key < pairs.count; key += block_pairs) {
    const Upcoming upcoming = fetch_after<S>(pairs, key);
    for (std::int64_t query = 0; query < count; query += even_share) {
      const std::int64_t by_key = query * pairs.count + key;
      const std::int64_t by_column = query * pairs.width;
      loops[std::min(even_share, count - query) - 1](
          {out + (Scores ? by_key : by_column), in + (Scores ? by_column : by_key),
           static_cast<const S*>(pairs.data) + key * pairs.stride, std::min(block_pairs, pairs.count - key),
           pairs.stride, pairs.width, pairs.count, upcoming});
    }
  }
}

template <class T, class S>
constexpr PairLoops<T> pair_loops() {
  if constexpr (std::is_same_v<T, float> && (has_half_instructions || !std::is_same_v<S, Half>))
    return {&multiply_pairs<T, S, true>, &multiply_pairs<T, S, false>};
  else
    return {};
}

template <class T>
constexpr AttentionLoops<T> loops_of{&exponentiate<T>,         &scale<T>,          &turn<T>,
                                     &differentiate<T>,        pair_loops<T, T>(), pair_loops<T, Half>(),
                                     pair_loops<T, BFloat16>()};

ForFloats<AttentionLoops> loops() { return {loops_of<float>, loops_of<double>}; }

}  // namespace
}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
AXIAL_EXPORT_FOR_FLOATS(AttentionLoops, attention_loops)
#endif

// Reductions of floats. They are done in doubles, so long sums stay accurate.
#include "simd/reduce.hpp"

#include "simd/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/reduce.cpp"
#include <hwy/foreach_target.h>

#include <axial/backend/combine.hpp>
#include <cmath>
#include <limits>

#include "simd/common-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace axial::detail::kernels::cpu::HWY_NAMESPACE {
namespace {

HWY_INLINE Vec<double> load_doubles(const double* from) { return load(from); }
HWY_INLINE Vec<double> load_doubles(const float* from) {
  return hn::PromoteTo(Tag<double>(), hn::LoadU(hn::Rebind<float, Tag<double>>(), from));
}

template <Reduction Kind, class V>
HWY_INLINE V combine_lanes(V total, V next) {
  if constexpr (Kind == Reduction::sum) {
    return hn::Add(total, next);
  } else if constexpr (Kind == Reduction::prod) {
    return hn::Mul(total, next);
  } else {
    // Highway's Max and Min leave NaN to the instruction set.
    const auto better = Kind == Reduction::max ? hn::Gt(next, total) : hn::Lt(next, total);
    return hn::IfThenElse(hn::Or(better, hn::IsNaN(next)), next, total);
  }
}

template <Reduction Kind, class T>
HWY_INLINE double add_up_row(const T* in, std::int64_t count, double total) {
  constexpr std::int64_t step = lanes<double>;
  Vec<double> partial[4];
#pragma GCC unroll 4
  for (auto& value : partial) value = splat(identity<double>(Kind));
  std::int64_t i = 0;
  for (; i + 4 * step <= count; i += 4 * step) {
#pragma GCC unroll 4
    for (int v = 0; v < 4; ++v) partial[v] = combine_lanes<Kind>(partial[v], load_doubles(in + i + v * step));
  }
  for (; i + step <= count; i += step) partial[0] = combine_lanes<Kind>(partial[0], load_doubles(in + i));
  double values[step];
  store(values,
        combine_lanes<Kind>(combine_lanes<Kind>(partial[0], partial[1]), combine_lanes<Kind>(partial[2], partial[3])));
  for (const double value : values) total = combine(Kind, total, value);
  for (; i < count; ++i) total = combine<double>(Kind, total, in[i]);
  return total;
}

template <bool Largest, class V>
HWY_INLINE V better_of(V a, V b) {
  return Largest ? hn::Max(a, b) : hn::Min(a, b);
}

/// The largest or smallest needs no wider lanes, and may meet an element twice.
template <bool Largest, class T>
HWY_INLINE T extreme_of_row(const T* in, std::int64_t count) {
  constexpr Reduction kind = Largest ? Reduction::max : Reduction::min;
  constexpr std::int64_t step = lanes<T>;
  T best = identity<T>(kind);
  if (count >= step) {
    // Highway's Max and Min leave NaN to the instruction set, so it is looked for apart.
    Vec<T> partial[2] = {load(in), load(in + count - step)};
    auto has_nan = hn::Or(hn::IsNaN(partial[0]), hn::IsNaN(partial[1]));
    for (std::int64_t i = step; i < count - step; i += 2 * step) {
      const Vec<T> a = load(in + i);
      const Vec<T> b = load(in + std::min(i + step, count - step));
      partial[0] = better_of<Largest>(partial[0], a);
      partial[1] = better_of<Largest>(partial[1], b);
      has_nan = hn::Or(has_nan, hn::Or(hn::IsNaN(a), hn::IsNaN(b)));
    }
    const Vec<T> both = better_of<Largest>(partial[0], partial[1]);
    const T found = hn::GetLane(Largest ? hn::MaxOfLanes(Tag<T>(), both) : hn::MinOfLanes(Tag<T>(), both));
    // Highway's emulated vectors start from the most extreme finite value, and give that if all lanes are beyond it.
    if (hn::AllFalse(Tag<T>(), has_nan) && std::abs(found) != std::numeric_limits<T>::max()) return found;
  }
  for (std::int64_t i = 0; i < count; ++i) best = combine(kind, best, in[i]);
  return best;
}

template <Reduction Kind, class T>
HWY_INLINE double reduce_row(const T* in, std::int64_t count, double total) {
  if constexpr (Kind == Reduction::max || Kind == Reduction::min)
    return combine<double>(Kind, total, extreme_of_row<Kind == Reduction::max>(in, count));
  else
    return add_up_row<Kind>(in, count, total);
}

/// Adds `Rows` rows to one row of totals.
template <Reduction Kind, int Rows, class T>
HWY_INLINE void reduce_columns(const T* in, std::int64_t row_stride, std::int64_t count, double* totals) {
  std::int64_t i = 0;
  for (; i + lanes<double> <= count; i += lanes<double>) {
    Vec<double> total = load(totals + i);
#pragma GCC unroll 4
    for (int r = 0; r < Rows; ++r) total = combine_lanes<Kind>(total, load_doubles(in + r * row_stride + i));
    store(totals + i, total);
  }
  for (; i < count; ++i) {
    for (int r = 0; r < Rows; ++r) totals[i] = combine<double>(Kind, totals[i], in[r * row_stride + i]);
  }
}

template <Reduction Kind, class T>
void reduce_as(const BlockReduction<T>& block) {
  for (std::int64_t row = 0; row < block.rows; ++row) {
    const T* in = block.in + row * block.row_stride;
    double* totals = block.totals + row * block.total_row_stride;
    if (block.total_column_stride == 0) {
      *totals = reduce_row<Kind>(in, block.columns, *totals);
    } else if (block.total_row_stride == 0 && row + 4 <= block.rows) {
      reduce_columns<Kind, 4>(in, block.row_stride, block.columns, totals);
      row += 3;
    } else {
      reduce_columns<Kind, 1>(in, block.row_stride, block.columns, totals);
    }
  }
}

template <class T>
void reduce(const BlockReduction<T>& block) {
  switch (block.kind) {
    case Reduction::sum: return reduce_as<Reduction::sum>(block);
    case Reduction::prod: return reduce_as<Reduction::prod>(block);
    case Reduction::max: return reduce_as<Reduction::max>(block);
    default: return reduce_as<Reduction::min>(block);
  }
}

template <class T>
std::int64_t find_in_row(const T* in, std::int64_t count, bool largest) {
  const T best = largest ? extreme_of_row<true>(in, count) : extreme_of_row<false>(in, count);
  std::int64_t i = 0;
  for (; i + lanes<T> <= count; i += lanes<T>) {
    const auto is_best = hn::Or(hn::Eq(load(in + i), splat(best)), hn::IsNaN(load(in + i)));
    if (!hn::AllFalse(Tag<T>(), is_best)) return i + hn::FindFirstTrue(Tag<T>(), is_best);
  }
  while (in[i] != best && !std::isnan(in[i])) ++i;
  return i;
}

/// Leaves the rows in which the best of `Count` vectors of columns lie. Several share a cache line, and hide latency.
template <int Count, class D, class T>
HWY_INLINE void find_in_strip(D d, T* out, const T* in, std::int64_t row_stride, std::int64_t rows, T sign) {
  constexpr std::int64_t step = hn::MaxLanes(D());
  hn::Vec<D> best[Count];
  hn::Vec<D> best_row[Count];
#pragma GCC unroll 4
  for (int v = 0; v < Count; ++v) {
    best[v] = hn::Mul(hn::LoadU(d, in + v * step), hn::Set(d, sign));
    best_row[v] = hn::Zero(d);
  }
  hn::Vec<D> row = hn::Zero(d);
  for (std::int64_t r = 1; r < rows; ++r) {
    row = hn::Add(row, hn::Set(d, T{1}));
#pragma GCC unroll 4
    for (int v = 0; v < Count; ++v) {
      const auto value = hn::Mul(hn::LoadU(d, in + r * row_stride + v * step), hn::Set(d, sign));
      const auto stays = hn::Or(hn::Le(value, best[v]), hn::IsNaN(best[v]));
      best[v] = hn::IfThenElse(stays, best[v], value);
      best_row[v] = hn::IfThenElse(stays, best_row[v], row);
    }
  }
#pragma GCC unroll 4
  for (int v = 0; v < Count; ++v) hn::StoreU(best_row[v], d, out + v * step);
}

template <class T>
void find_in_columns(T* out, const T* in, std::int64_t row_stride, std::int64_t rows, std::int64_t columns,
                     bool largest) {
  const T sign = largest ? 1 : -1;
  std::int64_t c = 0;
  for (; c + 4 * lanes<T> <= columns; c += 4 * lanes<T>)
    find_in_strip<4>(Tag<T>(), out + c, in + c, row_stride, rows, sign);
  for (; c + lanes<T> <= columns; c += lanes<T>) find_in_strip<1>(Tag<T>(), out + c, in + c, row_stride, rows, sign);
  for (; c < columns; ++c) find_in_strip<1>(hn::CappedTag<T, 1>(), out + c, in + c, row_stride, rows, sign);
}

template <class T>
constexpr ReduceLoops<T> loops_of{&reduce<T>, &find_in_row<T>, &find_in_columns<T>};

ForFloats<ReduceLoops> loops() { return {loops_of<float>, loops_of<double>}; }

}  // namespace
}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
AXIAL_EXPORT_FOR_FLOATS(ReduceLoops, reduce_loops)
#endif

// Reductions of floats. They are done in doubles, so long sums stay accurate.
#include "simd/reduce.hpp"

#include "simd/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/reduce.cpp"
#include <hwy/foreach_target.h>

#include <axial/backend/combine.hpp>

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

/// The largest and smallest need no wider lanes.
template <Reduction Kind, class T>
using Accumulated = std::conditional_t<Kind == Reduction::max || Kind == Reduction::min, T, double>;

template <Reduction Kind, class T>
HWY_INLINE double reduce_row(const T* in, std::int64_t count, double total) {
  using A = Accumulated<Kind, T>;
  constexpr std::int64_t step = 4 * lanes<A>;
  std::int64_t i = 0;
  if (count >= step) {
    Vec<A> partial[4];
#pragma GCC unroll 4
    for (auto& value : partial) value = splat(identity<A>(Kind));
    for (; i + step <= count; i += step) {
#pragma GCC unroll 4
      for (int v = 0; v < 4; ++v) {
        if constexpr (std::is_same_v<A, T>)
          partial[v] = combine_lanes<Kind>(partial[v], load(in + i + v * lanes<A>));
        else
          partial[v] = combine_lanes<Kind>(partial[v], load_doubles(in + i + v * lanes<A>));
      }
    }
    A values[lanes<A>];
    store(values, combine_lanes<Kind>(combine_lanes<Kind>(partial[0], partial[1]),
                                      combine_lanes<Kind>(partial[2], partial[3])));
    for (const A value : values) total = combine<double>(Kind, total, value);
  }
  for (; i < count; ++i) total = combine<double>(Kind, total, in[i]);
  return total;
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
constexpr ReduceLoops<T> loops_of{&reduce<T>};

ForFloats<ReduceLoops> loops() { return {loops_of<float>, loops_of<double>}; }

}  // namespace
}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace axial::detail::kernels::cpu {

HWY_EXPORT(loops);

template <class T>
const ReduceLoops<T>& reduce_loops() {
  return AXIAL_CHOSEN(loops);
}
template const ReduceLoops<float>& reduce_loops();
template const ReduceLoops<double>& reduce_loops();

}  // namespace axial::detail::kernels::cpu
#endif

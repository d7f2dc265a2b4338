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

template <class T>
constexpr AttentionLoops<T> loops_of{&exponentiate<T>, &scale<T>};

ForFloats<AttentionLoops> loops() { return {loops_of<float>, loops_of<double>}; }

}  // namespace
}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
AXIAL_EXPORT_FOR_FLOATS(AttentionLoops, attention_loops)
#endif

// Softmax and the norms of one line.
// Highway includes this file once for each instruction set.
#if defined(AXIAL_SIMD_NORMALIZE_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef AXIAL_SIMD_NORMALIZE_INL_HPP
#undef AXIAL_SIMD_NORMALIZE_INL_HPP
#else
#define AXIAL_SIMD_NORMALIZE_INL_HPP
#endif

#include <hwy/highway.h>

#include <axial/kernels/vector_math.hpp>
#include <cmath>

#include "simd/common-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace axial::detail::kernels::cpu::HWY_NAMESPACE {

/// `exp(x)` for `x <= 0`. NaN stays NaN, and what would be subnormal is 0, which keeps later products fast.
HWY_INLINE Vec<float> exp_of_negative(Vec<float> x) {
  namespace math = vector_math;
  const Tag<float> d;
  const hn::RebindToUnsigned<Tag<float>> words;
  // The bias of the exponent is added along with the rounding, so one shift makes the power of two.
  const auto offset = splat(math::rounder + 127);
  const auto shifted = hn::MulAdd(x, splat(math::log2_e), offset);
  const auto n = hn::Sub(shifted, offset);
  const auto r = hn::NegMulAdd(n, splat(math::ln2_low), hn::NegMulAdd(n, splat(math::ln2_high), x));
  auto fraction = splat(math::exp_fit[0]);
#pragma GCC unroll 4
  for (int i = 1; i < 5; ++i) fraction = hn::MulAdd(fraction, r, splat(math::exp_fit[i]));
  fraction = hn::MulAdd(hn::MulAdd(fraction, r, splat(1.0F)), r, splat(1.0F));
  const auto power = hn::BitCast(d, hn::ShiftLeft<23>(hn::BitCast(words, shifted)));
  return hn::IfThenZeroElse(hn::Lt(x, splat(-87.0F)), hn::Mul(fraction, power));
}

HWY_INLINE Vec<double> exp_of_negative(Vec<double> x) {
  double values[lanes<double>];
  store(values, x);
  for (double& value : values) value = std::exp(value);
  return load(values);
}

// Passes over a line are structs, not lambdas: not every compiler gives a lambda the instruction set around it.

/// Calls `pass(vector, i, width)` along a line, with `fill` past its end, and `pass.flush()` after each block.
template <class T, class Pass>
HWY_INLINE void sweep(const T* in, std::int64_t count, T fill, Pass& pass) {
  for (std::int64_t i = 0; i < count;) {
    const std::int64_t end = std::min(count, i + sum_block);
    // Two sets of sums hide the latency of adding.
    for (; i + 2 * lanes<T> <= end; i += 2 * lanes<T>) {
      pass(load(in + i), i, lanes<T>, 0);
      pass(load(in + i + lanes<T>), i + lanes<T>, lanes<T>, 1);
    }
    for (; i + lanes<T> <= end; i += lanes<T>) pass(load(in + i), i, lanes<T>, 0);
    if (i < end) pass(load_few(in + i, end - i, fill), i, end - i, 1);
    i = end;
    pass.flush();
  }
}

template <class T>
HWY_INLINE Vec<T> load_some(const T* from, std::int64_t width) {
  return width == lanes<T> ? load(from) : load_few(from, width, T{0});
}

template <class T>
HWY_INLINE void store_some(T* to, std::int64_t width, Vec<T> value) {
  if (width == lanes<T>)
    store(to, value);
  else
    store_few(to, width, value);
}

template <class T>
struct Sum {
  Vec<T> partial[2];
  double total = 0;

  HWY_INLINE Sum() { partial[0] = partial[1] = splat(T{0}); }
  HWY_INLINE void add(Vec<T> value, int set) { partial[set] = hn::Add(partial[set], value); }
  HWY_INLINE void flush() {
    total += sum_of_lanes<T>(hn::Add(partial[0], partial[1]));
    partial[0] = partial[1] = splat(T{0});
  }
};

/// A NaN may get lost here, but it comes back in the exponentials.
template <class T>
struct Largest {
  Vec<T> partial[2];

  HWY_INLINE void operator()(Vec<T> x, std::int64_t, std::int64_t, int set) { partial[set] = hn::Max(partial[set], x); }
  HWY_INLINE void flush() {}
};

template <class T, bool Keep>
struct Exponentials {
  T* out;
  T shift;
  Sum<T> sum;

  HWY_INLINE void operator()(Vec<T> x, [[maybe_unused]] std::int64_t i, [[maybe_unused]] std::int64_t width, int set) {
    const Vec<T> value = exp_of_negative(hn::Sub(x, splat(shift)));
    if constexpr (Keep) store_some(out + i, width, value);
    sum.add(value, set);
  }
  HWY_INLINE void flush() { sum.flush(); }
};

/// The sums of `x - center` and of its squares.
template <class T>
struct Moments {
  T center;
  Sum<T> first;
  Sum<T> second;

  HWY_INLINE void operator()(Vec<T> x, std::int64_t, std::int64_t, int set) {
    const Vec<T> centered = hn::Sub(x, splat(center));
    first.add(centered, set);
    second.add(hn::Mul(centered, centered), set);
  }
  HWY_INLINE void flush() {
    first.flush();
    second.flush();
  }
};

/// `out = ((x - center) * scale + shift) * gain + bias`.
template <class T>
struct Rescale {
  T* out;
  T center;
  T scale;
  T shift;
  const T* gain = nullptr;
  const T* bias = nullptr;

  HWY_INLINE void operator()(Vec<T> x, std::int64_t i, std::int64_t width, int) {
    Vec<T> value = hn::MulAdd(hn::Sub(x, splat(center)), splat(scale), splat(shift));
    if (gain) value = hn::Mul(value, load_some(gain + i, width));
    if (bias) value = hn::Add(value, load_some(bias + i, width));
    store_some(out + i, width, value);
  }
  HWY_INLINE void flush() {}
};

template <class T, bool Logarithm>
void softmax(const Line<T>& line) {
  constexpr T lowest = -std::numeric_limits<T>::infinity();
  Largest<T> largest{{splat(lowest), splat(lowest)}};
  sweep(line.in, line.count, lowest, largest);
  const T top = hn::GetLane(hn::MaxOfLanes(Tag<T>(), hn::Max(largest.partial[0], largest.partial[1])));
  // A line of minus infinities is left unshifted, so that its exponentials are 0 and not NaN.
  Exponentials<T, !Logarithm> exponentials{line.out, top == lowest ? T{0} : top, {}};
  sweep(line.in, line.count, lowest, exponentials);
  const double total = exponentials.sum.total == 0 ? 1 : exponentials.sum.total;
  if constexpr (Logarithm) {
    Rescale<T> rescale{line.out, exponentials.shift, T{1}, static_cast<T>(-std::log(total))};
    sweep(line.in, line.count, T{0}, rescale);
  } else {
    Rescale<T> rescale{line.out, T{0}, static_cast<T>(1 / total), T{0}};
    sweep<T>(line.out, line.count, T{0}, rescale);
  }
}

template <class T>
HWY_INLINE Moments<T> moments_of(const Line<T>& line, T center) {
  Moments<T> moments{center, {}, {}};
  sweep(line.in, line.count, center, moments);
  return moments;
}

template <class T>
void norm(const Line<T>& line) {
  const auto count = static_cast<double>(line.count);
  Moments<T> moments = moments_of(line, T{0});
  double rest = 0;
  if (line.kind == Normalization::layer_norm) {
    // The second pass measures what rounding left of the mean, so a large offset costs no accuracy.
    moments = moments_of(line, static_cast<T>(moments.first.total / count));
    rest = moments.first.total / count;
  }
  const double variance = moments.second.total / count - rest * rest;
  const double spread = line.kind == Normalization::l2 ? std::max(std::sqrt(moments.second.total), line.epsilon)
                                                       : std::sqrt(std::max(variance, 0.0) + line.epsilon);
  Rescale<T> rescale{line.out,  moments.center, static_cast<T>(1 / spread), static_cast<T>(-rest / spread),
                     line.gain, line.bias};
  sweep(line.in, line.count, T{0}, rescale);
}

template <class T>
void normalize(const Line<T>& line) {
  if (line.kind == Normalization::softmax)
    softmax<T, false>(line);
  else if (line.kind == Normalization::log_softmax)
    softmax<T, true>(line);
  else
    norm(line);
}

}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

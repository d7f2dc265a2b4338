// Elementary functions on vectors of floats, with libm's results for NaN, infinities, zeros and subnormals.
// The polynomials are minimax fits, highest power first. No output may be one of the inputs.
#pragma once

#include <axial/backend/conversions.hpp>
#include <axial/backend/instructions.hpp>
#include <limits>

AXIAL_BEGIN_STRICT_MATH

// The casts between vector types are C casts, because those are what every compiler takes for them.
namespace axial::detail::kernels::vector_math {

inline constexpr float infinity = std::numeric_limits<float>::infinity();
inline constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
inline constexpr std::int32_t sign_bit = INT32_MIN;

inline constexpr float log2_e = 1.44269504F;
// ln 2 in two parts. The first has so few bits that its product with an exponent is exact.
inline constexpr float ln2_high = 0.693359375F;
inline constexpr float ln2_low = -2.12194440e-4F;
// Adding this rounds a small float to an integer, which then stands in the low bits.
inline constexpr float rounder = 0x1.8p23F;
// (exp(r) - 1 - r) / r^2 for |r| <= ln(2) / 2.
inline constexpr float exp_fit[] = {0.00138145592F, 0.0083687352F, 0.041668389F, 0.166665211F, 0.49999994F};

template <class V, class... Lower>
AXIAL_INLINE void polynomial(V& out, const V& x, float highest, Lower... lower) {
  out = V{} + highest;
  ((out = out * x + lower), ...);
}

/// Processors divide vectors only as floats. Doubles give the exact quotient of 32-bit integers.
template <class V>
AXIAL_INLINE void divide_integers(V& out, const V& a, const V& b) {
  using Doubles = VectorLike<double, V>;
#ifdef __aarch64__
  // Here g++ would take a vector apart that needs two registers.
  if constexpr (sizeof(V) == 16) {
    using Pair = Vector<std::int32_t, 2>;
    Pair low, high;
    divide_integers(low, Pair{a[0], a[1]}, Pair{b[0], b[1]});
    divide_integers(high, Pair{a[2], a[3]}, Pair{b[2], b[3]});
    out = V{low[0], low[1], high[0], high[1]};
  } else {
    Doubles dividend, divisor;
    convert_lanes(dividend, a);
    convert_lanes(divisor, b);
    convert_lanes(out, dividend / divisor);
  }
#else
  convert_lanes(out, __builtin_convertvector(a, Doubles) / __builtin_convertvector(b, Doubles));
#endif
}

template <class V>
AXIAL_INLINE void round_to_half(V& out, const V& x) {
  V a, spacer;
  abs(a, x);
  // The floats just above this one are spaced like the halves around `x`, so adding it rounds.
  choose(spacer, (a > 0x1p-14F) & (a < 0x1p16F), (V)((Bits<V>)a & 0x7F800000) * 0x1p13F, V{} + 0.5F);
  out = (a + spacer) - spacer;
  choose(out, out > 65504.0F, V{} + infinity, out);
  copy_sign(out, x);
}

template <class V>
AXIAL_INLINE void round_to_bfloat16(V& out, const V& x) {
  const auto bits = (VectorLike<std::uint32_t, V>)x;
  choose(out, x == x, (V)((bits + 0x7FFFU + (bits >> 16 & 1U)) & 0xFFFF0000U), x);  // NOLINT(misc-redundant-expression)
}

/// Writes `x` as `r + exponent * ln(2)`, with the smallest `|r|`, for `|x|` up to 110.
template <class V>
AXIAL_INLINE void reduce_by_ln2(V& r, Bits<V>& exponent, const V& x) {
  const V shifted = x * log2_e + rounder;
  // Taking the integer from the bits, not by subtraction, survives a user's -ffast-math.
  exponent = (((Bits<V>)shifted & 0x1FF) ^ 0x100) - 0x100;
  const V n = __builtin_convertvector(exponent, V);
  r = x - n * ln2_high - n * ln2_low;
}

/// Writes `exp(x)` as `fraction * 2^exponent`, for `|x|` up to 110.
template <class V>
AXIAL_INLINE void exp_parts(V& fraction, Bits<V>& exponent, const V& x) {
  V r;
  reduce_by_ln2(r, exponent, x);
  polynomial(fraction, r, exp_fit[0], exp_fit[1], exp_fit[2], exp_fit[3], exp_fit[4], 1.0F, 1.0F);
}

/// Multiplies `value` by `2^exponent`, which must be a normal float.
template <class V>
AXIAL_INLINE void scale_by_power_of_two(V& value, const Bits<V>& exponent) {
  value *= (V)(((exponent + 127) & 0xFF) << 23);
}

template <class V>
AXIAL_INLINE void exp(V& out, const V& x) {
  // Comparisons with NaN are false, so it passes through.
  V bounded;
  choose(bounded, x > 89.0F, V{} + 89.0F, x);
  choose(bounded, bounded < -104.0F, V{} - 104.0F, bounded);
  Bits<V> exponent;
  exp_parts(out, exponent, bounded);
  // Two steps reach both the subnormals and infinity.
  const Bits<V> half = exponent >> 1;
  const Bits<V> rest = exponent - half;
  scale_by_power_of_two(out, half);
  scale_by_power_of_two(out, rest);
}

template <class V>
AXIAL_INLINE void expm1(V& out, const V& x) {
  V bounded, r, series, a;
  choose(bounded, x > 89.0F, V{} + 89.0F, x);
  choose(bounded, bounded < -20.0F, V{} - 20.0F, bounded);
  Bits<V> exponent;
  reduce_by_ln2(r, exponent, bounded);
  polynomial(series, r, 1.0F / 5040, 1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F);
  // 2^n expm1(r) + (2^n - 1), in halves, as 2^128 is no float.
  const V half_power = (V)(((exponent + 126) & 0xFF) << 23);
  out = (half_power * (r + r * r * series) + (half_power - 0.5F)) * 2.0F;
  abs(a, x);
  choose(out, a < 0x1p-25F, x, out);
}

template <class V>
AXIAL_INLINE void log(V& out, const V& x) {
  using I = Bits<V>;
  constexpr std::int32_t root_half = 0x3F3504F3;
  const I subnormal = x < std::numeric_limits<float>::min();
  const V normal = subnormal ? x * 0x1p24F : x;
  // x = m * 2^e, with m between the roots of 1/2 and 2.
  const I offset = ((I)normal & ~sign_bit) - root_half;
  const V e = __builtin_convertvector((offset >> 23) - (subnormal & 24), V);
  const V f = (V)((offset & 0x7FFFFF) + root_half) - 1.0F;
  // log(1 + f) = 2 atanh(s) = f - s (f - 2 s^2 / 3 - 2 s^4 / 5 - ...).
  const V s = f / (f + 2.0F);
  const V z = s * s;
  V series;
  polynomial(series, z, 2.0F / 9, 2.0F / 7, 2.0F / 5, 2.0F / 3);
  out = e * ln2_high + (f - (s * (f - z * series) - e * ln2_low));
  choose(out, x < infinity, out, x);
  choose(out, x == 0.0F, V{} - infinity, out);
  choose(out, x < 0.0F, V{} + not_a_number, out);
}

template <class V>
AXIAL_INLINE void log1p(V& out, const V& x) {
  const V sum = x + 1.0F;
  log(out, sum);
  // What rounding took from the sum, times the slope of the logarithm.
  const V correction = (x - (sum - 1.0F)) / sum;
  out += (V)((Bits<V>)correction & (sum > 0.0F) & (sum < 0x1p24F));
  choose(out, sum == 1.0F, x, out);
}

/// `x / (1 + exp(-gate))`.
template <class V>
AXIAL_INLINE void gated(V& out, const V& x, const V& gate) {
  const V negated = -gate;
  exp(out, negated);
  out = x / (out + 1.0F);
}

template <class V>
AXIAL_INLINE void tanh(V& out, const V& x) {
  V a, near, far;
  abs(a, x);
  const V z = a * a;
  polynomial(near, z, -0.00571704516F, 0.020650588F, -0.0537434965F, 0.133314908F, -0.333332837F);
  V twice;
  choose(twice, a > 10.0F, V{} + 20.0F, a + a);
  Bits<V> exponent;
  exp_parts(far, exponent, twice);
  scale_by_power_of_two(far, exponent);
  out = a < 0.625F ? a + a * z * near : 1.0F - 2.0F / (far + 1.0F);
  copy_sign(out, x);
}

/// `erfc(a)` for `a >= 0`, to an absolute error near 1e-7. From 4 on that is 0.
template <class V>
AXIAL_INLINE void erfc(V& out, const V& a) {
  const Bits<V> beyond = a > 4.0F;
  const V bounded = (V)((Bits<V>)a & ~beyond);
  V logarithm;
  polynomial(logarithm, bounded, 4.48285937e-06F, -7.04297927e-05F, 0.000445543876F, -0.00128220674F, -0.000280761305F,
             0.0194360279F, -0.102874018F, -0.636604249F, -1.12837994F);
  logarithm *= bounded;
  Bits<V> exponent;
  exp_parts(out, exponent, logarithm);
  scale_by_power_of_two(out, exponent);
  out = (V)((Bits<V>)out & ~beyond);
}

template <class V>
AXIAL_INLINE void erf(V& out, const V& x) {
  V a, near, far;
  abs(a, x);
  const V z = a * a;
  polynomial(near, z, -0.000676109688F, 0.00511598168F, -0.0268354341F, 0.112833932F, -0.3761262F, 0.128379166F);
  erfc(far, a);
  out = a < 0.75F ? a + a * near : 1.0F - far;
  copy_sign(out, x);
}

template <class V>
AXIAL_INLINE void gelu(V& out, const V& x) {
  // The normal distribution's tail beyond |x| is a power of 2, whose exponent is smooth. From 5.7 on it is 0.
  V a, exponent, tail;
  abs(a, x);
  const Bits<V> within = a < 5.7F;
  a = (V)((Bits<V>)a & within);
  polynomial(exponent, a, -2.07626855e-06F, 3.04119958e-05F, -0.000144298539F, -0.000235864164F, 0.00718868515F,
             -0.0525788503F, -0.459183099F, -1.15110765F, 0.0F);
  const Bits<V> whole = (Bits<V>)(exponent + rounder) - (Bits<V>)(V{} + rounder);
  exponent -= __builtin_convertvector(whole, V);
  polynomial(tail, exponent, 0.00132647423F / 2, 0.00967151798F / 2, 0.0555073376F / 2, 0.24022242F / 2,
             0.693146978F / 2, 0.5F);
  tail = (V)(((Bits<V>)tail + whole * (1 << 23)) & within);
  out = x * (x < 0.0F ? tail : 1.0F - tail);
}

}  // namespace axial::detail::kernels::vector_math

AXIAL_END_STRICT_MATH

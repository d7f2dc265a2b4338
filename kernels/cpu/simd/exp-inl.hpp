// The exponential of a softmax.
// Highway includes this file once for each instruction set.
#if defined(AXIAL_SIMD_EXP_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef AXIAL_SIMD_EXP_INL_HPP
#undef AXIAL_SIMD_EXP_INL_HPP
#else
#define AXIAL_SIMD_EXP_INL_HPP
#endif

#include <axial/backend/vector_math.hpp>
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

}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

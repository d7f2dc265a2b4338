// Exponentials, logarithms and sines of vectors, for the elementwise functions and for random values.
// The polynomials are Chebyshev fits, highest power first. Highway includes this file once for each instruction set.
#if defined(AXIAL_SIMD_ELEMENTARY_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef AXIAL_SIMD_ELEMENTARY_INL_HPP
#undef AXIAL_SIMD_ELEMENTARY_INL_HPP
#else
#define AXIAL_SIMD_ELEMENTARY_INL_HPP
#endif

#include <limits>

#include "simd/common-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace axial::detail::kernels::cpu::HWY_NAMESPACE::elementary {

using Floats = Vec<float>;
using Doubles = Vec<double>;
using Words = Vec<std::uint64_t>;

template <class V>
using LaneOf = hn::TFromV<V>;

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double pi = 3.141592653589793;
// ln 2 in two parts. The first has so few bits that its product with an exponent is exact.
inline constexpr double ln2_high = 0x1.62e42feep-1;
inline constexpr double ln2_low = 0x1.a39ef35793c76p-33;
/// Adding this rounds a small number to an integer, which then stands in the low bits.
template <class T>
inline constexpr T rounder = sizeof(T) == 8 ? 0x1.8p52F : 0x1.8p23F;

template <class V>
HWY_INLINE auto bits_of(V x) {
  return hn::BitCast(Tag<hwy::MakeUnsigned<LaneOf<V>>>(), x);
}

template <class V>
HWY_INLINE auto from_bits(V bits) {
  return hn::BitCast(Tag<hwy::MakeFloat<LaneOf<V>>>(), bits);
}

HWY_INLINE Words word(std::uint64_t value) { return splat(value); }

/// The even and the odd powers are summed apart, which halves the chain of dependent steps.
template <class V, std::size_t Count>
HWY_INLINE V polynomial(V x, const LaneOf<V> (&fit)[Count]) {
  const V square = x * x;
  V sums[] = {splat(fit[0]), splat(fit[1])};
#pragma GCC unroll 32
  for (std::size_t i = 2; i < Count; ++i) sums[i % 2] = hn::MulAdd(sums[i % 2], square, splat(fit[i]));
  return hn::MulAdd(sums[Count % 2], x, sums[1 - Count % 2]);
}

/// NaN passes through.
HWY_INLINE Doubles clamp(Doubles x, double low, double high) {
  return hn::IfThenElse(x < splat(low), splat(low), hn::IfThenElse(x > splat(high), splat(high), x));
}

/// `exp(x)` is `(1 + excess) * 2^n`. The low bits of `exponent` hold `n + bias`.
struct ExpParts {
  Doubles excess;
  Words exponent;
};

HWY_INLINE ExpParts exp_parts(Doubles x, double bias) {
  // (exp(r) - 1 - r) / r^2 for |r| <= ln(2) / 2.
  constexpr double fit[] = {1.477062254744099e-09, 2.5105312729622103e-08, 2.757760886245147e-07,
                            2.755725517000089e-06, 2.4801562851311046e-05, 0.0001984126987500228,
                            0.0013888888901770616, 0.008333333333326084,   0.04166666666663897,
                            0.1666666666666667,    0.5000000000000002};
  const Doubles offset = splat(rounder<double> + bias);
  const Doubles shifted = hn::MulAdd(x, splat(1.4426950408889634), offset);
  const Doubles n = shifted - offset;
  const Doubles r = hn::NegMulAdd(n, splat(ln2_low), hn::NegMulAdd(n, splat(ln2_high), x));
  return {hn::MulAdd(r * r, polynomial(r, fit), r), bits_of(shifted)};
}

HWY_INLINE Doubles exp(Doubles x) {
  const ExpParts parts = exp_parts(clamp(x, -746, 710), 2 * 1023);
  // Two steps reach both the subnormals and infinity.
  const Words half = hn::ShiftRight<1>(parts.exponent);
  const Doubles first = from_bits(hn::ShiftLeft<52>(half));
  return hn::MulAdd(parts.excess, first, first) * from_bits(hn::ShiftLeft<52>(parts.exponent - half));
}

HWY_INLINE Doubles expm1(Doubles x) {
  // 2^n excess + (2^n - 1), in halves, as 2^1024 is no double.
  const ExpParts parts = exp_parts(clamp(x, -40, 710), 1022);
  const Doubles half_power = from_bits(hn::ShiftLeft<52>(parts.exponent));
  const Doubles half = hn::MulAdd(half_power, parts.excess, half_power - splat(0.5));
  return hn::IfThenElse(hn::Abs(x) < splat(0x1p-54), x, half + half);
}

/// The logarithm of `x / 2^scale`, for a positive, normal and finite `x`.
HWY_INLINE Doubles log_of_normal(Doubles x, Doubles scale) {
  // (2 atanh(s) / s - 2) / s^2, by s^2.
  constexpr double fit[] = {0.14617807153417325, 0.15331611722055008, 0.1818289243253687, 0.22222211089379496,
                            0.28571428626253836, 0.3999999999989889,  0.666666666666667};
  // x = (1 + f) 2^e, with 1 + f between the roots of 1/2 and 2.
  const Words root_half = bits_of(splat(0.7071067811865476));
  const Words offset = bits_of(x) + (bits_of(splat(1.0)) - root_half);
  const Doubles e = from_bits(hn::ShiftRight<52>(offset) | bits_of(splat(0x1p52))) - (splat(0x1p52 + 1023) + scale);
  const Doubles f = from_bits((offset & word(0xFFFFFFFFFFFFF)) + root_half) - splat(1.0);
  // log(1 + f) = 2 atanh(s) = f - s (f - s^2 fit).
  const Doubles s = f / (f + splat(2.0));
  const Doubles z = s * s;
  const Doubles rest = hn::MulSub(s, hn::NegMulAdd(z, polynomial(z, fit), f), e * splat(ln2_low));
  return hn::MulAdd(e, splat(ln2_high), f - rest);
}

HWY_INLINE Doubles log(Doubles x) {
  const Doubles zero = splat(0.0);
  const auto is_subnormal = x < splat(std::numeric_limits<double>::min());
  const Doubles result =
      log_of_normal(hn::IfThenElse(is_subnormal, x * splat(0x1p54), x), hn::IfThenElseZero(is_subnormal, splat(54.0)));
  const Doubles limit = hn::IfThenElse(x == zero, splat(-infinity), splat(not_a_number));
  return hn::IfThenElse(x > zero, hn::IfThenElse(x < splat(infinity), result, x), limit);
}

HWY_INLINE auto narrowed(Doubles x) {
  const hn::Rebind<float, Tag<double>> half;
#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
  // These would give the largest float for an infinity.
  double wide[lanes<double>];
  float values[lanes<double>];
  store(wide, x);
  for (std::int64_t i = 0; i < lanes<double>; ++i) values[i] = static_cast<float>(wide[i]);
  return hn::LoadU(half, values);
#else
  return hn::DemoteTo(half, x);
#endif
}

/// `f` of floats, computed in doubles.
template <class Function, class... More>
HWY_INLINE Floats in_doubles(const Function& f, Floats x, More... more) {
  const Tag<double> wide;
#if HWY_TARGET == HWY_SCALAR
  return narrowed(f(hn::PromoteTo(wide, x), hn::PromoteTo(wide, more)...));
#else
  const hn::Half<Tag<float>> half;
  const Doubles low = f(hn::PromoteTo(wide, hn::LowerHalf(half, x)), hn::PromoteTo(wide, hn::LowerHalf(half, more))...);
  const Doubles high =
      f(hn::PromoteTo(wide, hn::UpperHalf(half, x)), hn::PromoteTo(wide, hn::UpperHalf(half, more))...);
  return hn::Combine(Tag<float>(), narrowed(high), narrowed(low));
#endif
}

/// Up to here, `Angle` is accurate.
inline constexpr float largest_angle = 0x1p17F;

/// An angle from 0 to `largest_angle`, as a number of quarter turns and the sine and the cosine of the rest.
template <class T>
class Angle {
 public:
  HWY_INLINE explicit Angle(Vec<T> x) {
    const Vec<T> shifted = hn::MulAdd(x, splat(static_cast<T>(2 / pi)), splat(rounder<T>));
    const Vec<T> n = shifted - splat(rounder<T>);
    quarters_ = bits_of(shifted);
    // The fits are (sin(r) / r - 1) / r^2 and (cos(r) - 1 + r^2 / 2) / r^4, by r^2.
    if constexpr (std::is_same_v<T, float>) {
      set_rest(in_doubles(Rest{}, x, n), {2.7228548e-06F, -0.000198399161F, 0.00833333155F, -0.166666667F},
               {2.45302988e-05F, -0.00138882185F, 0.0416666642F});
    } else {
      set_rest(Rest{}(x, n),
               {1.5918115263265974e-10, -2.505113165023518e-08, 2.7557316101617874e-06, -0.00019841269836756774,
                0.008333333333330948, -0.16666666666666666},
               {-1.1382623647474604e-11, 2.087614614655861e-09, -2.7557317271145144e-07, 2.480158729876456e-05,
                -0.0013888888888887398, 0.041666666666666664});
    }
  }

  HWY_INLINE Vec<T> sin() const { return sin_after(quarters_); }
  HWY_INLINE Vec<T> cos() const { return sin_after(quarters_ + splat(Unsigned{1})); }

 private:
  using Unsigned = hwy::MakeUnsigned<T>;

  /// `x - n pi / 2`. All parts of the constant but the last have so few bits that their products are exact.
  struct Rest {
    HWY_INLINE Doubles operator()(Doubles x, Doubles n) const {
      x = hn::NegMulAdd(n, splat(0x1.921fb544p0), x);
      if constexpr (std::is_same_v<T, float>) return hn::NegMulAdd(n, splat(0x1.0b4611a626331p-34), x);
      x = hn::NegMulAdd(n, splat(0x1.3198a2ep-69), hn::NegMulAdd(n, splat(0x1.0b4611a6p-34), x));
      return hn::NegMulAdd(n, splat(0x1.b839a252049c1p-104), x);
    }
  };

  template <std::size_t SinCount, std::size_t CosCount>
  HWY_INLINE void set_rest(Vec<T> r, const T (&sin_fit)[SinCount], const T (&cos_fit)[CosCount]) {
    const Vec<T> z = r * r;
    sin_ = hn::MulAdd(r * z, polynomial(z, sin_fit), r);
    cos_ = hn::MulAdd(z, hn::MulSub(z, polynomial(z, cos_fit), splat(T{0.5})), splat(T{1}));
  }

  HWY_INLINE Vec<T> sin_after(Vec<Unsigned> quarters) const {
    const auto is_odd = hn::RebindMask(Tag<T>(), hn::TestBit(quarters, splat(Unsigned{1})));
    const Vec<T> sign = from_bits(hn::ShiftLeft<8 * sizeof(T) - 2>(quarters & splat(Unsigned{2})));
    return hn::Xor(hn::IfThenElse(is_odd, cos_, sin_), sign);
  }

  Vec<Unsigned> quarters_;
  Vec<T> sin_;
  Vec<T> cos_;
};

}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE::elementary
HWY_AFTER_NAMESPACE();

#endif

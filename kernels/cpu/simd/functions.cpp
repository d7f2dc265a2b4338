// The row functions of `fn::Compiled`. A lane's result never depends on its neighbours, whichever branch a vector
// takes.
#include <array>
#include <axial/backend/formula.hpp>

#include "simd/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/functions.cpp"
#include <hwy/foreach_target.h>

#include "simd/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace axial::detail::kernels::cpu::HWY_NAMESPACE::elementary {
namespace {

/// `result` in the lanes where it `is_right`, and else what the C library gives for the arguments.
template <class Function, class V, class Mask, class... Arguments>
HWY_INLINE V mended(V result, Mask is_right, Arguments... arguments) {
  using T = LaneOf<V>;
  if (HWY_LIKELY(hn::AllTrue(Tag<T>(), is_right))) return result;
  T values[2 + sizeof...(Arguments)][lanes<T>];
  int row = 0;
  for (const V& each : {result, hn::IfThenElseZero(is_right, splat(T{1})), arguments...}) store<T>(values[row++], each);
  for (std::int64_t i = 0; i < lanes<T>; ++i) {
    if (values[1][i] != 0) continue;
    if constexpr (sizeof...(Arguments) == 1)
      values[0][i] = Function::scalar(values[2][i]);
    else
      values[0][i] = Function::scalar(values[2][i], values[3][i]);
  }
  return load(values[0]);
}

template <class V>
HWY_INLINE V sign_bit_of(V x) {
  return hn::And(x, hn::SignBit(Tag<LaneOf<V>>()));
}

template <class V, class T = LaneOf<V>>
HWY_INLINE V apply(fn::Sin /*function*/, V x) {
  const V a = hn::Abs(x);
  return mended<fn::Sin>(hn::Xor(Angle<T>(a).sin(), sign_bit_of(x)), a < splat(T{largest_angle}), x);
}

template <class V, class T = LaneOf<V>>
HWY_INLINE V apply(fn::Cos /*function*/, V x) {
  const V a = hn::Abs(x);
  return mended<fn::Cos>(Angle<T>(a).cos(), a < splat(T{largest_angle}), x);
}

struct PowerOfPositive {
  HWY_INLINE Doubles operator()(Doubles x, Doubles y) const { return exp(y * log_of_normal(x, splat(0.0))); }
};

HWY_INLINE Floats any_power(Floats x, Floats y) {
  const Floats a = hn::Abs(x);
  const Floats zero = splat(0.0F);
  const Floats largest = hn::Inf(Tag<float>());
  const Floats half = y * splat(0.5F);
  const auto is_whole = hn::Round(y) == y;
  const auto is_odd = hn::AndNot(hn::Round(half) == half, is_whole);
  Floats power = in_doubles(PowerOfPositive{}, a, y);
  power = hn::IfThenElse(hn::And(a == zero, y > zero), zero, power);
  power = hn::IfThenElse(hn::And(a == zero, y < zero), largest, power);
  power = hn::IfThenElse(hn::AndNot(is_whole, x < zero), hn::NaN(Tag<float>()), power);
  power = hn::Or(power, hn::IfThenElseZero(is_odd, sign_bit_of(x)));
  return mended<fn::Pow>(power, hn::And(a < largest, hn::Abs(y) < largest), x, y);
}

/// The power for an exponent of `Halves / 2`, by the few operations that it takes.
template <int Halves>
struct ShortPower {
  static constexpr float exponent = Halves / 2.0F;
};

using ShortPowers =
    boost::mp11::mp_list<ShortPower<4>, ShortPower<6>, ShortPower<1>, ShortPower<-1>, ShortPower<-2>, ShortPower<-4>>;

template <int Halves, class V>
HWY_INLINE V apply(ShortPower<Halves> /*function*/, V x) {
  // Unlike `sqrt`, `pow` drops the sign of a zero and of an infinity.
  if constexpr (Halves % 2 != 0) x = hn::Abs(hn::IfThenElse(hn::IsInf(x), x, hn::Sqrt(x)));
  if constexpr (Halves < 0) x = splat(LaneOf<V>{1}) / x;
  if constexpr (Halves == 6) return x * x * x;
  return Halves % 4 == 0 ? x * x : x;
}

/// The short power in the lanes whose exponent has one, and `others` elsewhere.
template <class V, class... Powers>
HWY_INLINE V with_short_powers(V others, V x, V y, boost::mp11::mp_list<Powers...> /*powers*/) {
  const Tag<LaneOf<V>> tag;
  const decltype(x == y) fits[] = {y == hn::Set(tag, Powers::exponent)...};
  const auto* next = fits;
  ((others = hn::AllFalse(tag, *next) ? others : hn::IfThenElse(*next, apply(Powers{}, x), others), ++next), ...);
  return others;
}

HWY_INLINE Floats apply(fn::Pow /*function*/, Floats x, Floats y) {
  return with_short_powers(any_power(x, y), x, y, ShortPowers{});
}

/// To an absolute error near 1e-12: Stirling's series six steps on, and for a negative `x` the reflection formula.
struct CoarseLogGamma {
  HWY_INLINE Doubles operator()(Doubles x) const {
    constexpr double series[] = {-691.0 / 360360, 1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12};
    constexpr double log_root_two_pi = 0.9189385332046728;
    const Doubles a = hn::Abs(x);
    const Doubles z = a + splat(6.0);
    const Doubles inverse = splat(1.0) / z;
    const Doubles lead = hn::MulAdd(z - splat(0.5), log_of_normal(z, splat(0.0)), splat(log_root_two_pi) - z);
    const Doubles stirling = hn::MulAdd(inverse, polynomial(inverse * inverse, series), lead);
    // a (a + 1) ... (a + 5), in pairs from both ends.
    const Doubles outer = a * (a + splat(5.0));
    Doubles steps = outer * (outer + splat(4.0)) * (outer + splat(6.0));
    const auto is_negative = x < splat(0.0);
    if (!hn::AllFalse(Tag<double>(), is_negative)) {
      const Doubles sine = Angle<double>(hn::Abs(a - hn::Round(a)) * splat(pi)).sin();
      steps = hn::IfThenElse(is_negative, steps * splat(pi) / (a * sine), steps);
    }
    const Doubles result = stirling - log(steps);
    return hn::IfThenElse(is_negative, hn::Neg(result), result);
  }
};

HWY_INLINE Floats apply(fn::LogGamma /*function*/, Floats x) {
  const auto is_zero = hn::Or(x == splat(1.0F), x == splat(2.0F));
  const Floats result = hn::IfThenZeroElse(is_zero, in_doubles(CoarseLogGamma{}, x));
  const auto is_right = hn::And(hn::IsFinite(x), hn::Abs(result) > splat(1e-4F));
  return mended<fn::LogGamma>(result, hn::Or(is_zero, is_right), x);
}

HWY_INLINE Doubles apply(fn::LogGamma /*function*/, Doubles x) {
  return mended<fn::LogGamma>(x, hn::FirstN(Tag<double>(), 0), x);
}

HWY_INLINE Doubles log1p(Doubles x) {
  const Doubles one = splat(1.0);
  const Doubles sum = x + one;
  // What rounding took from the sum, times the slope of the logarithm.
  const Doubles correction =
      hn::IfThenElseZero(hn::And(sum > splat(0.0), sum < splat(0x1p53)), (x - (sum - one)) / sum);
  return hn::IfThenElse(sum == one, x, log(sum) + correction);
}

/// `x / (1 + exp(-gate))`.
HWY_INLINE Doubles gated(Doubles x, Doubles gate) { return x / (exp(hn::Neg(gate)) + splat(1.0)); }

/// `erfc(a)` for `a >= 0`. The caller may know the `square` of `a` more exactly than `a`.
HWY_INLINE Doubles erfc(Doubles a, Doubles square) {
  // (1 + 2 a) exp(a^2) erfc(a) - 1, by (a - 4) / (a + 4).
  constexpr double fit[] = {
      -1.8206098680308682e-09, -1.3670989863347383e-08, -7.71541861441783e-09,  1.1534943745754157e-07,
      6.270727157198311e-08,   -8.351619688696847e-07,  3.0135049944875397e-07, 5.7178872846321855e-06,
      -1.1224789135154701e-05, -2.4403169244974074e-05, 0.000150622243948303,   -0.00019925550755614952,
      -0.00075777334141333,    0.005031969755895426,    -0.016197734059115006,  0.03716751556249286,
      -0.06633036581152939,    0.09373283499679412,     -0.10103906603635213,   0.06809705425473732,
      0.01537965210262074,     -0.1396211168405629,     0.2329951186255525};
  const Doubles bounded = hn::IfThenElse(a > splat(28.0), splat(28.0), a);
  const Doubles t = (bounded - splat(4.0)) / (bounded + splat(4.0));
  const Doubles scale = exp(hn::Neg(square)) / hn::MulAdd(bounded, splat(2.0), splat(1.0));
  return hn::MulAdd(scale, polynomial(t, fit), scale);
}

HWY_INLINE Doubles apply(fn::Exp /*function*/, Doubles x) { return exp(x); }
HWY_INLINE Doubles apply(fn::Log /*function*/, Doubles x) { return log(x); }
HWY_INLINE Doubles apply(fn::Expm1 /*function*/, Doubles x) { return expm1(x); }
HWY_INLINE Doubles apply(fn::Log1p /*function*/, Doubles x) { return log1p(x); }
HWY_INLINE Doubles apply(fn::Sigmoid /*function*/, Doubles x) { return gated(splat(1.0), x); }
HWY_INLINE Doubles apply(fn::Silu /*function*/, Doubles x) { return gated(x, x); }

HWY_INLINE Doubles apply(fn::Softplus /*function*/, Doubles x) {
  return hn::IfThenZeroElse(x < splat(0.0), x) + log1p(exp(hn::Neg(hn::Abs(x))));
}

HWY_INLINE Doubles apply(fn::Tanh /*function*/, Doubles x) {
  const Doubles below = expm1(hn::Abs(x) * splat(-2.0));
  return hn::CopySign(below / (below + splat(2.0)), x);
}

HWY_INLINE Doubles apply(fn::Erf /*function*/, Doubles x) {
  // erf(a) / a - 1, by a^2 up to 1.
  constexpr double fit[] = {-7.795898827002142e-10, 1.3720064546777686e-08, -1.6208483801871705e-07,
                            1.6447424703317362e-06, -1.492473690741966e-05, 0.00012055294904839707,
                            -0.0008548325975389692, 0.0052239776071164225,  -0.02686617064323777,
                            0.11283791670945006,    -0.37612638903183543,   0.12837916709551256};
  const Doubles a = hn::Abs(x);
  const Doubles z = a * a;
  const Doubles one = splat(1.0);
  return hn::CopySign(hn::IfThenElse(a < one, hn::MulAdd(a, polynomial(z, fit), a), one - erfc(a, z)), x);
}

HWY_INLINE Doubles apply(fn::Gelu /*function*/, Doubles x) {
  const Doubles half = splat(0.5);
  const Doubles tail = half * erfc(hn::Abs(x) * splat(0.7071067811865476), half * x * x);
  return x * hn::IfThenElse(x < splat(0.0), tail, splat(1.0) - tail);
}

HWY_INLINE Doubles apply(fn::GeluTanh /*function*/, Doubles x) {
  return gated(x, x * hn::MulAdd(splat(fn::GeluTanh::cubic) * x, x, splat(fn::GeluTanh::linear)));
}

/// The elements of an input from `first` on, of which `count` are left.
template <class T>
HWY_INLINE Vec<T> load_up_to(const RowInput& input, std::int64_t first, std::int64_t count) {
  const T* const from = static_cast<const T*>(input.data);
  if (input.mask == 0) return splat(*from);
  if (HWY_LIKELY(count >= lanes<T>)) return load(from + first);
#if HWY_TARGET != HWY_SCALAR
  // A chain calls with as many elements as its own vectors hold.
  if (count == lanes<T> / 2) {
    const auto half = hn::LoadU(hn::Half<Tag<T>>(), from + first);
    return hn::Combine(Tag<T>(), half, half);
  }
#endif
  T values[lanes<T>] = {};
  std::copy_n(from + first, count, values);
  return load(values);
}

template <class T>
HWY_INLINE void store_up_to(T* to, Vec<T> value, std::int64_t count) {
  if (HWY_LIKELY(count >= lanes<T>)) return store(to, value);
#if HWY_TARGET != HWY_SCALAR
  const hn::Half<Tag<T>> half;
  if (count == lanes<T> / 2) return hn::StoreU(hn::LowerHalf(half, value), half, to);
#endif
  T values[lanes<T>];
  store(values, value);
  std::copy_n(values, count, to);
}

template <class Function, class T>
bool row(void* out, const RowInput* inputs, std::int64_t count) {
  constexpr bool has_two = std::is_same_v<Function, fn::Pow>;
  const RowInput first{inputs[0].data, inputs[0].mask};
  [[maybe_unused]] const RowInput second = inputs[has_two ? 1 : 0];
  for (std::int64_t i = 0; i < count; i += lanes<T>) {
    Vec<T> value = load_up_to<T>(first, i, count - i);
    if constexpr (has_two)
      value = apply(Function{}, value, load_up_to<T>(second, i, count - i));
    else
      value = apply(Function{}, value);
    store_up_to(static_cast<T*>(out) + i, value, count - i);
  }
  return true;
}

/// Null if the exponent has no short power.
template <class T, class... Powers>
RowFunction row_for_exponent(T exponent, boost::mp11::mp_list<Powers...> /*powers*/) {
  RowFunction found = nullptr;
  ((found = exponent == Powers::exponent ? &row<Powers, T> : found), ...);
  return found;
}

template <class T>
bool power_row(void* out, const RowInput* inputs, std::int64_t count) {
  const T* const bases = static_cast<const T*>(inputs[0].data);
  const T* const exponents = static_cast<const T*>(inputs[1].data);
  if (inputs[1].mask == 0) {
    if (const RowFunction short_row = row_for_exponent(*exponents, ShortPowers{})) return short_row(out, inputs, count);
  }
  if constexpr (std::is_same_v<T, float>) {
    return row<fn::Pow, T>(out, inputs, count);
  } else {
    // A vector of doubles would need a logarithm of twice their precision.
    for (std::int64_t i = 0; i < count; ++i) {
      const T x = bases[i & inputs[0].mask];
      const T y = exponents[i & inputs[1].mask];
      static_cast<T*>(out)[i] = row_for_exponent(y, ShortPowers{})
                                    ? hn::GetLane(with_short_powers(splat(x), splat(x), splat(y), ShortPowers{}))
                                    : scalar_math::pow(x, y);
    }
    return true;
  }
}

template <class Function, class T>
constexpr RowFunction row_of() {
  if constexpr (std::is_same_v<Function, fn::Pow>)
    return &power_row<T>;
  else if constexpr (std::is_same_v<T, double> || !Function::has_vector)
    return &row<Function, T>;
  else
    return nullptr;
}

/// For each function, those of floats and of doubles.
template <class... Functions>
std::array<std::array<RowFunction, 2>, sizeof...(Functions)> rows_of(boost::mp11::mp_list<Functions...> /*functions*/) {
  return {{{row_of<Functions, float>(), row_of<Functions, double>()}...}};
}

}  // namespace
}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE::elementary

namespace axial::detail::kernels::cpu::HWY_NAMESPACE {
namespace {

auto compiled_rows() { return elementary::rows_of(fn::Compiled{}); }

}  // namespace
}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace axial::detail::kernels::cpu {

HWY_EXPORT(compiled_rows);

RowFunction compiled_row(int place, Type type) {
  const auto& rows = AXIAL_CHOSEN(compiled_rows);
  return rows[static_cast<std::size_t>(place)][type == Type::f64 ? 1 : 0];
}

}  // namespace axial::detail::kernels::cpu
#endif

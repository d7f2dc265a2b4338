// The functions that expressions apply to elements.
//
// `scalar` is the definition. `vector` is the same on the `Lanes` of `T`, the type of the last argument. The library
// has it for the functions of `Compiled`; where it is missing otherwise, `scalar` runs on each lane. `takes` is the
// kind of element that the function is defined for.
#pragma once

#include <axial/backend/vector_math.hpp>
#include <axial/element/table.hpp>

AXIAL_BEGIN_STRICT_MATH

namespace axial::detail {
/// The kind that tensor/traits.hpp checks for.
struct Integers;
}  // namespace axial::detail

// The casts between vector types are C casts, because those are what every compiler takes for them.
namespace axial::detail::fn {

namespace vector_math = kernels::vector_math;
using kernels::Bits;

struct Anything {};
struct Numbers {};
struct Floats {};
struct Bools {};
struct IntegersOrBools {};

template <class Kind, bool HasVector = true>
struct Function {
  using takes = Kind;
  static constexpr bool has_vector = HasVector;
  static constexpr bool is_predicate = false;
};

/// A function that gives `bool`.
template <class Kind, bool HasVector = true>
struct Predicate : Function<Kind, HasVector> {
  static constexpr bool is_predicate = true;
};

template <class T, bool = std::is_integral_v<T>>
struct WrappingImpl {
  using type = T;
};
template <class T>
struct WrappingImpl<T, true> {
  using type = std::make_unsigned_t<decltype(+T{})>;
};

/// Integer arithmetic is done unsigned, so that overflow wraps around and is not undefined.
template <class T>
AXIAL_HOST_DEVICE typename WrappingImpl<T>::type wrapping(T value) {
  return static_cast<typename WrappingImpl<T>::type>(value);
}

/// The same for a vector.
template <class V, class T = kernels::LaneOf<V>>
using Wrapping = kernels::VectorLike<
    typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>, std::enable_if<true, T>>::type, V>;

// The two forms of a function side by side are easier to check than in the formatter's eight lines.
// clang-format off
#define AXIAL_SCALAR template <class T> AXIAL_HOST_DEVICE static
#define AXIAL_VECTOR template <class T, class Out, class V> AXIAL_INLINE static void

struct Identity : Function<Anything> {
  AXIAL_SCALAR T scalar(T a) { return a; }
  AXIAL_VECTOR vector(Out& out, const V& a) { out = a; }
};
struct Add : Function<Numbers> {
  AXIAL_SCALAR T scalar(T a, T b) { return static_cast<T>(wrapping(a) + wrapping(b)); }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& b) { out = (V)((Wrapping<V>)a + (Wrapping<V>)b); }
};
struct Subtract : Function<Numbers> {
  AXIAL_SCALAR T scalar(T a, T b) { return static_cast<T>(wrapping(a) - wrapping(b)); }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& b) { out = (V)((Wrapping<V>)a - (Wrapping<V>)b); }
};
struct Multiply : Function<Numbers> {
  AXIAL_SCALAR T scalar(T a, T b) { return static_cast<T>(wrapping(a) * wrapping(b)); }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& b) { out = (V)((Wrapping<V>)a * (Wrapping<V>)b); }
};
struct Negate : Function<Numbers> {
  AXIAL_SCALAR T scalar(T a) { return static_cast<T>(-wrapping(a)); }
  AXIAL_VECTOR vector(Out& out, const V& a) { out = (V)-(Wrapping<V>)a; }
};
/// This and `Remainder` can fail: the evaluator reports an integer divisor of 0.
struct Divide : Function<Numbers> {
  AXIAL_SCALAR T scalar(T a, T b) {
    if constexpr (std::is_integral_v<T>) {
      if (b == 0) return 0;
      if (std::is_signed_v<T> && b == static_cast<T>(-1)) return Negate::scalar(a);
    }
    return static_cast<T>(a / b);
  }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& b) {
    if constexpr (std::is_floating_point_v<T>) {
      out = a / b;
    } else {
      // -1 might overflow.
      V divisor, negated;
      kernels::choose(divisor, (b == 0) | (b == -1), V{} + 1, b);
      vector_math::divide_integers(out, a, divisor);
      Negate::vector<T>(negated, a);
      kernels::choose(out, b == -1, negated, out);
    }
  }
};
struct Remainder : Function<Integers> {
  AXIAL_SCALAR T scalar(T a, T b) {
    // The processor traps on the lowest number modulo -1.
    return b == 0 || (std::is_signed_v<T> && b == static_cast<T>(-1)) ? T{0} : static_cast<T>(a % b);
  }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& b) {
    Divide::vector<T>(out, a, b);
    out = (V)((Wrapping<V>)a - (Wrapping<V>)out * (Wrapping<V>)b);
  }
};
struct Abs : Function<Numbers> {
  AXIAL_SCALAR T scalar(T a) {
    if constexpr (std::is_floating_point_v<T>) return scalar_math::fabs(a);
    else return a > 0 ? a : Negate::scalar(a);
  }
  AXIAL_VECTOR vector(Out& out, const V& a) {
    if constexpr (std::is_floating_point_v<T>) vector_math::abs(out, a);
    else kernels::choose(out, a > 0, a, (V)-(Wrapping<V>)a);
  }
};

// A comparison with NaN is false, which picks `b`; `a != a` picks `a` if that is the NaN.
// NOLINTBEGIN(misc-redundant-expression)
struct Minimum : Function<Numbers> {
  AXIAL_SCALAR T scalar(const T& a, const T& b) { return kernels::choose(a < b || a != a, a, b); }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& b) { vector_math::minimum(out, a, b); }
};
struct Maximum : Function<Numbers> {
  AXIAL_SCALAR T scalar(const T& a, const T& b) { return kernels::choose(a > b || a != a, a, b); }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& b) { vector_math::maximum(out, a, b); }
};
// NOLINTEND(misc-redundant-expression)
struct Clip : Function<Numbers> {
  AXIAL_SCALAR T scalar(const T& a, const T& low, const T& high) {
    return Minimum::scalar(Maximum::scalar(a, low), high);
  }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& low, const V& high) {
    V raised;
    vector_math::maximum(raised, a, low);
    vector_math::minimum(out, raised, high);
  }
};
struct Relu : Function<Numbers> {
  AXIAL_SCALAR T scalar(const T& a) { return Maximum::scalar(a, T{0}); }
  AXIAL_VECTOR vector(Out& out, const V& a) { out = (V)((Bits<V>)a & ~(a <= 0)); }
};

/// A zero and NaN stay as they are.
struct Sign : Function<Numbers> {
  AXIAL_SCALAR T scalar(const T& a) {
    if constexpr (std::is_unsigned_v<T>) return a != 0;
    else return kernels::choose(a > 0, T{1}, kernels::choose(a < 0, T{-1}, a));
  }
  AXIAL_VECTOR vector(Out& out, const V& a) {
    kernels::choose(out, a > 0, V{} + 1, a);
    if constexpr (std::is_signed_v<T>) kernels::choose(out, a < 0, V{} - 1, out);
  }
};

struct Equal : Predicate<Anything> {
  AXIAL_SCALAR bool scalar(const T& a, const T& b) { return a == b; }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& b) { out = a == b; }
};
struct NotEqual : Predicate<Anything> {
  AXIAL_SCALAR bool scalar(const T& a, const T& b) { return a != b; }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& b) { out = a != b; }
};
struct Less : Predicate<Anything> {
  AXIAL_SCALAR bool scalar(const T& a, const T& b) { return a < b; }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& b) {
    if constexpr (std::is_same_v<T, bool>) out = ~a & b;  // a true mask is -1, and so the smaller number
    else out = a < b;
  }
};
struct LessEqual : Predicate<Anything> {
  AXIAL_SCALAR bool scalar(const T& a, const T& b) { return a <= b; }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& b) {
    if constexpr (std::is_same_v<T, bool>) out = ~a | b;
    else out = a <= b;
  }
};
struct Greater : Predicate<Anything> {
  AXIAL_SCALAR bool scalar(const T& a, const T& b) { return a > b; }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& b) { Less::vector<T>(out, b, a); }
};
struct GreaterEqual : Predicate<Anything> {
  AXIAL_SCALAR bool scalar(const T& a, const T& b) { return a >= b; }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& b) { LessEqual::vector<T>(out, b, a); }
};

// NOLINTBEGIN(misc-redundant-expression)
struct IsNan : Predicate<Floats> {
  AXIAL_SCALAR bool scalar(const T& a) { return a != a; }
  AXIAL_VECTOR vector(Out& out, const V& a) { out = a != a; }
};
/// The difference is NaN for an infinity too.
struct IsFinite : Predicate<Floats> {
  AXIAL_SCALAR bool scalar(const T& a) { return a - a == 0; }
  AXIAL_VECTOR vector(Out& out, const V& a) { out = a - a == 0; }
};
// NOLINTEND(misc-redundant-expression)

struct And : Function<IntegersOrBools> {
  AXIAL_SCALAR T scalar(T a, T b) { return static_cast<T>(a & b); }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& b) { out = a & b; }
};
struct Or : Function<IntegersOrBools> {
  AXIAL_SCALAR T scalar(T a, T b) { return static_cast<T>(a | b); }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& b) { out = a | b; }
};
struct Xor : Function<IntegersOrBools> {
  AXIAL_SCALAR T scalar(T a, T b) { return static_cast<T>(a ^ b); }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& b) { out = a ^ b; }
};
struct Not : Function<IntegersOrBools> {
  AXIAL_SCALAR T scalar(T a) {
    if constexpr (std::is_same_v<T, bool>) return !a;
    else return static_cast<T>(~a);
  }
  AXIAL_VECTOR vector(Out& out, const V& a) { out = ~a; }
};
// A count that is negative, or not below the width, shifts all bits out.
struct ShiftLeft : Function<Integers> {
  AXIAL_SCALAR T scalar(T a, T count) {
    return wrapping(count) < 8 * sizeof(T) ? static_cast<T>(wrapping(a) << count) : T{0};
  }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& count) {
    constexpr int last = 8 * sizeof(kernels::LaneOf<V>) - 1;
    out = (V)((Wrapping<V>)a << (Wrapping<V>)(count & last)) & ((count & ~last) == 0);
  }
};
struct ShiftRight : Function<Integers> {
  AXIAL_SCALAR T scalar(T a, T count) {
    constexpr unsigned last = 8 * sizeof(T) - 1;
    if constexpr (std::is_signed_v<T>) return static_cast<T>(a >> (wrapping(count) < last ? wrapping(count) : last));
    else return count <= last ? static_cast<T>(a >> count) : T{0};
  }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& count) {
    constexpr int last = 8 * sizeof(kernels::LaneOf<V>) - 1;
    out = a >> ((count | ((count & ~last) != 0)) & last);
  }
};
struct Where : Function<Anything> {
  AXIAL_SCALAR T scalar(bool condition, const T& a, const T& b) { return kernels::choose(condition, a, b); }
  template <class T, class Mask, class V>
  AXIAL_INLINE static void vector(V& out, const Mask& condition, const V& a, const V& b) {
    Bits<V> mask;
    kernels::convert_lanes(mask, condition);
    kernels::choose(out, mask, a, b);
  }
};

/// A product in which a weight of 0 gives 0, also for NaN or an infinity.
struct Weighted : Function<Floats> {
  AXIAL_SCALAR T scalar(const T& a, const T& weight) { return kernels::choose(weight == 0, T{0}, a) * weight; }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& weight) {
    out = (V)((Bits<V>)a & (weight != 0)) * weight;
  }
};

struct Exp : Function<Floats> {
  AXIAL_SCALAR T scalar(T a) { return scalar_math::exp(a); }
  AXIAL_VECTOR vector(Out& out, const V& a) { vector_math::exp(out, a); }
};
struct Log : Function<Floats> {
  AXIAL_SCALAR T scalar(T a) { return scalar_math::log(a); }
  AXIAL_VECTOR vector(Out& out, const V& a) { vector_math::log(out, a); }
};
struct Expm1 : Function<Floats> {
  AXIAL_SCALAR T scalar(T a) { return scalar_math::expm1(a); }
  AXIAL_VECTOR vector(Out& out, const V& a) { vector_math::expm1(out, a); }
};
struct Log1p : Function<Floats> {
  AXIAL_SCALAR T scalar(T a) { return scalar_math::log1p(a); }
  AXIAL_VECTOR vector(Out& out, const V& a) { vector_math::log1p(out, a); }
};
/// log(1 + exp(a)) is max(a, 0) + log1p(exp(-|a|)), which neither overflows nor cancels.
struct Softplus : Function<Floats> {
  AXIAL_SCALAR T scalar(const T& a) {
    return Relu::scalar(a) + scalar_math::log1p(scalar_math::exp(-scalar_math::fabs(a)));
  }
  AXIAL_VECTOR vector(Out& out, const V& a) {
    const V negative = (V)((Bits<V>)a | vector_math::sign_bit);
    V power, rest;
    vector_math::exp(power, negative);
    vector_math::log1p(rest, power);
    Relu::vector<T>(out, a);
    out += rest;
  }
};
struct Sqrt : Function<Floats> {
  AXIAL_SCALAR T scalar(T a) { return scalar_math::sqrt(a); }
  AXIAL_VECTOR vector(Out& out, const V& a) { vector_math::sqrt(out, a); }
};
struct Rsqrt : Function<Floats> {
  AXIAL_SCALAR T scalar(T a) { return 1 / scalar_math::sqrt(a); }
  AXIAL_VECTOR vector(Out& out, const V& a) { vector_math::sqrt(out, a); out = 1 / out; }
};
struct Tanh : Function<Floats> {
  AXIAL_SCALAR T scalar(T a) { return scalar_math::tanh(a); }
  AXIAL_VECTOR vector(Out& out, const V& a) { vector_math::tanh(out, a); }
};
struct Erf : Function<Floats> {
  AXIAL_SCALAR T scalar(T a) { return scalar_math::erf(a); }
  AXIAL_VECTOR vector(Out& out, const V& a) { vector_math::erf(out, a); }
};
struct Sigmoid : Function<Floats> {
  AXIAL_SCALAR T scalar(T a) { return 1 / (1 + scalar_math::exp(-a)); }
  AXIAL_VECTOR vector(Out& out, const V& a) { const V one = V{} + 1.0F; vector_math::gated(out, one, a); }
};
struct Silu : Function<Floats> {
  AXIAL_SCALAR T scalar(T a) { return a / (1 + scalar_math::exp(-a)); }
  AXIAL_VECTOR vector(Out& out, const V& a) { vector_math::gated(out, a, a); }
};
struct Gelu : Function<Floats> {
  AXIAL_SCALAR T scalar(T a) { return a * (scalar_math::erfc(a * T(-0.70710678118654752)) / 2); }
  AXIAL_VECTOR vector(Out& out, const V& a) { vector_math::gelu(out, a); }
};
/// (1 + tanh(u)) / 2 is sigmoid(2 u), which does not cancel for negative inputs.
struct GeluTanh : Function<Floats> {
  static constexpr double linear = 1.5957691216057308;  // 2 sqrt(2 / pi)
  static constexpr double cubic = 0.044715 * linear;
  AXIAL_SCALAR T scalar(T a) { return a / (1 + scalar_math::exp(-a * (T(linear) + T(cubic) * a * a))); }
  AXIAL_VECTOR vector(Out& out, const V& a) {
    const V gate = a * (float(linear) + float(cubic) * a * a);
    vector_math::gated(out, a, gate);
  }
};
struct Sin : Function<Floats, false> {
  AXIAL_SCALAR T scalar(T a) { return scalar_math::sin(a); }
};
struct Cos : Function<Floats, false> {
  AXIAL_SCALAR T scalar(T a) { return scalar_math::cos(a); }
};
struct LogGamma : Function<Floats, false> {
  AXIAL_SCALAR T scalar(T a) {
#ifdef __CUDA_ARCH__
    return ::lgamma(a);
#else
    return static_cast<T>(scalar_math::reentrant_lgamma(a));
#endif
  }
};
struct RoundToEven : Function<Floats> {
  AXIAL_SCALAR T scalar(T a) { return scalar_math::nearbyint(a); }
  AXIAL_VECTOR vector(Out& out, const V& a) { vector_math::round<vector_math::Rounding::nearest_even>(out, a); }
};
struct Floor : Function<Floats> {
  AXIAL_SCALAR T scalar(T a) { return scalar_math::floor(a); }
  AXIAL_VECTOR vector(Out& out, const V& a) { vector_math::floor(out, a); }
};
struct Ceil : Function<Floats> {
  AXIAL_SCALAR T scalar(T a) { return scalar_math::ceil(a); }
  AXIAL_VECTOR vector(Out& out, const V& a) { vector_math::round<vector_math::Rounding::up>(out, a); }
};
struct Pow : Function<Floats, false> {
  AXIAL_SCALAR T scalar(T a, T b) { return b == 2 ? a * a : scalar_math::pow(a, b); }
};

/// A float becomes an integer by truncation, saturating, and NaN becomes 0. An integer wraps around.
template <class To>
struct Convert : Function<Anything> {
  static constexpr To lowest = std::numeric_limits<To>::lowest();
  static constexpr To highest = std::numeric_limits<To>::max();
  AXIAL_SCALAR To scalar(const T& a) {
    if constexpr (std::is_same_v<To, bool>) {
      return a != T{0};
    } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<T>) {
      if (a >= static_cast<T>(highest)) return highest;
      if (a > static_cast<T>(lowest)) return static_cast<To>(a);
      return a <= static_cast<T>(lowest) ? lowest : To{0};
    } else {
      return static_cast<To>(a);
    }
  }
  AXIAL_VECTOR vector(Out& out, const V& a) {
    if constexpr (std::is_same_v<To, bool>) {
      const Bits<V> mask = a != 0;
      kernels::convert_lanes(out, mask);
    } else if constexpr (std::is_same_v<T, bool>) {
      Bits<Out> mask;
      kernels::convert_lanes(mask, a);
      out = (Out)(mask & (Bits<Out>)(Out{} + 1));
    } else if constexpr (std::is_floating_point_v<To> || std::is_integral_v<T>) {
      kernels::convert_lanes(out, a);
    } else if constexpr (sizeof(T) < sizeof(To)) {
      kernels::VectorLike<double, V> wide;
      kernels::convert_lanes(wide, a);
      vector<double>(out, wide);
    } else {
      constexpr auto low = static_cast<T>(lowest), high = static_cast<T>(highest);
      V bounded = low == 0 ? a : (V)((Bits<V>)a & (a == a));  // NOLINT(misc-redundant-expression)
      kernels::choose(bounded, bounded > low, bounded, V{} + low);
      // A float as wide as the integer has rounded `high` up, out of its range.
      kernels::choose(bounded, bounded < high, bounded, V{} + (sizeof(T) == sizeof(To) ? 0 : high));
      kernels::convert_lanes(out, bounded);
      if constexpr (sizeof(T) == sizeof(To)) out |= (a >= high) & highest;
    }
  }
};
/// Converts to the precision of the 16-bit `To`, which is computed as a float.
template <class To>
struct Round : Function<Anything> {
  AXIAL_SCALAR float scalar(T a) { return To(a); }
  AXIAL_VECTOR vector(Out& out, const V& a) {
    Out wide;
    Convert<float>::vector<T>(wide, a);
    if constexpr (std::is_same_v<To, Half>) vector_math::round_to_half(out, wide);
    else vector_math::round_to_bfloat16(out, wide);
  }
};

template <class F>
inline constexpr bool divides_v = std::is_same_v<F, Divide> || std::is_same_v<F, Remainder>;

/// Whether `F` needs lanes of 32 bits for bytes too, as processors neither divide those nor shift them by lanes.
template <class F>
inline constexpr bool widens_bytes_v = divides_v<F> || std::is_same_v<F, ShiftLeft> || std::is_same_v<F, ShiftRight>;

/// The functions that are too long to be compiled in each program. The library has them for doubles, and those without
/// a `vector` for floats too.
using Compiled = boost::mp11::mp_list<Sin, Cos, Pow, LogGamma, Exp, Log, Expm1, Log1p, Softplus, Tanh, Erf, Sigmoid,
                                      Silu, Gelu, GeluTanh>;

/// Every function above but for `Convert` and `Round`, which follow the table of element types. An expression's type
/// names a function by its place here.
using All = boost::mp11::mp_list<
    Identity, Add, Subtract, Multiply, Divide, Negate, Abs, Minimum, Maximum, Clip, Relu, Equal, NotEqual, Less,
    LessEqual, Greater, GreaterEqual, And, Or, Xor, Not, Where, Exp, Log, Sqrt, Rsqrt, Tanh, Erf, Sigmoid, Silu, Gelu,
    GeluTanh, Sin, Cos, Pow, LogGamma, RoundToEven, Weighted, Floor, Ceil, Sign, Log1p, Expm1, Softplus, IsNan,
    IsFinite, Remainder, ShiftLeft, ShiftRight>;

#undef AXIAL_SCALAR
#undef AXIAL_VECTOR
// clang-format on

}  // namespace axial::detail::fn

AXIAL_END_STRICT_MATH

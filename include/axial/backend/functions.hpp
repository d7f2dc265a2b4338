// The functions that expressions apply to elements.
//
// `scalar` is the definition. `vector` is the same on lanes of floats and masks; where it is missing, or for other
// types, `scalar` runs on each lane. `takes` is the kind of element that the function is defined for.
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

// The two forms of a function side by side are easier to check than in the formatter's eight lines.
// clang-format off
#define AXIAL_SCALAR template <class T> AXIAL_HOST_DEVICE static
#define AXIAL_VECTOR template <class Out, class V> AXIAL_INLINE static void

struct Identity : Function<Anything> {
  AXIAL_SCALAR T scalar(T a) { return a; }
  AXIAL_VECTOR vector(Out& out, const V& a) { out = a; }
};
struct Add : Function<Numbers> {
  AXIAL_SCALAR T scalar(T a, T b) { return static_cast<T>(wrapping(a) + wrapping(b)); }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& b) { out = a + b; }
};
struct Subtract : Function<Numbers> {
  AXIAL_SCALAR T scalar(T a, T b) { return static_cast<T>(wrapping(a) - wrapping(b)); }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& b) { out = a - b; }
};
struct Multiply : Function<Numbers> {
  AXIAL_SCALAR T scalar(T a, T b) { return static_cast<T>(wrapping(a) * wrapping(b)); }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& b) { out = a * b; }
};
struct Negate : Function<Numbers> {
  AXIAL_SCALAR T scalar(T a) { return static_cast<T>(-wrapping(a)); }
  AXIAL_VECTOR vector(Out& out, const V& a) { out = -a; }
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
  AXIAL_VECTOR vector(Out& out, const V& a, const V& b) { out = a / b; }
};
struct Remainder : Function<Integers, false> {
  AXIAL_SCALAR T scalar(T a, T b) {
    // The processor traps on the lowest number modulo -1.
    return b == 0 || (std::is_signed_v<T> && b == static_cast<T>(-1)) ? T{0} : static_cast<T>(a % b);
  }
};
struct Abs : Function<Numbers> {
  AXIAL_SCALAR T scalar(T a) {
    if constexpr (std::is_floating_point_v<T>) return scalar_math::fabs(a);
    else return a > 0 ? a : Negate::scalar(a);
  }
  AXIAL_VECTOR vector(Out& out, const V& a) { vector_math::abs(out, a); }
};

// A comparison with NaN is false, which picks `b`; `a != a` picks `a` if that is the NaN.
// NOLINTBEGIN(misc-redundant-expression)
struct Minimum : Function<Numbers> {
  AXIAL_SCALAR T scalar(const T& a, const T& b) { return kernels::choose(a < b || a != a, a, b); }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& b) { kernels::choose(out, (a < b) | (a != a), a, b); }
};
struct Maximum : Function<Numbers> {
  AXIAL_SCALAR T scalar(const T& a, const T& b) { return kernels::choose(a > b || a != a, a, b); }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& b) { kernels::choose(out, (a > b) | (a != a), a, b); }
};
// NOLINTEND(misc-redundant-expression)
struct Clip : Function<Numbers> {
  AXIAL_SCALAR T scalar(const T& a, const T& low, const T& high) {
    return Minimum::scalar(Maximum::scalar(a, low), high);
  }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& low, const V& high) {
    V raised;
    Maximum::vector(raised, a, low);
    Minimum::vector(out, raised, high);
  }
};
struct Relu : Function<Numbers> {
  AXIAL_SCALAR T scalar(const T& a) { return Maximum::scalar(a, T{0}); }
  AXIAL_VECTOR vector(Out& out, const V& a) { out = (V)((kernels::Bits<V>)a & ~(a <= 0.0F)); }
};

/// A zero and NaN stay as they are.
struct Sign : Function<Numbers> {
  AXIAL_SCALAR T scalar(const T& a) {
    if constexpr (std::is_unsigned_v<T>) return a != 0;
    else return kernels::choose(a > 0, T{1}, kernels::choose(a < 0, T{-1}, a));
  }
  AXIAL_VECTOR vector(Out& out, const V& a) {
    V unit = V{} + 1.0F;
    vector_math::copy_sign(unit, a);
    kernels::choose(out, (a > 0.0F) | (a < 0.0F), unit, a);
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
    if constexpr (std::is_same_v<Out, V>) out = ~a & b;  // a true mask is -1, and so the smaller number
    else out = a < b;
  }
};
struct LessEqual : Predicate<Anything> {
  AXIAL_SCALAR bool scalar(const T& a, const T& b) { return a <= b; }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& b) {
    if constexpr (std::is_same_v<Out, V>) out = ~a | b;
    else out = a <= b;
  }
};
struct Greater : Predicate<Anything> {
  AXIAL_SCALAR bool scalar(const T& a, const T& b) { return a > b; }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& b) { Less::vector(out, b, a); }
};
struct GreaterEqual : Predicate<Anything> {
  AXIAL_SCALAR bool scalar(const T& a, const T& b) { return a >= b; }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& b) { LessEqual::vector(out, b, a); }
};

// NOLINTBEGIN(misc-redundant-expression)
struct IsNan : Predicate<Floats> {
  AXIAL_SCALAR bool scalar(const T& a) { return a != a; }
  AXIAL_VECTOR vector(Out& out, const V& a) { out = a != a; }
};
/// The difference is NaN for an infinity too.
struct IsFinite : Predicate<Floats> {
  AXIAL_SCALAR bool scalar(const T& a) { return a - a == 0; }
  AXIAL_VECTOR vector(Out& out, const V& a) { out = a - a == 0.0F; }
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
struct ShiftLeft : Function<Integers, false> {
  AXIAL_SCALAR T scalar(T a, T count) {
    return wrapping(count) < 8 * sizeof(T) ? static_cast<T>(wrapping(a) << count) : T{0};
  }
};
struct ShiftRight : Function<Integers, false> {
  AXIAL_SCALAR T scalar(T a, T count) {
    constexpr unsigned last = 8 * sizeof(T) - 1;
    if constexpr (std::is_signed_v<T>) return static_cast<T>(a >> (wrapping(count) < last ? wrapping(count) : last));
    else return count <= last ? static_cast<T>(a >> count) : T{0};
  }
};
struct Where : Function<Anything> {
  AXIAL_SCALAR T scalar(bool condition, const T& a, const T& b) { return kernels::choose(condition, a, b); }
  AXIAL_VECTOR vector(Out& out, const kernels::Bits<V>& condition, const V& a, const V& b) {
    kernels::choose(out, condition, a, b);
  }
};

/// A product in which a weight of 0 gives 0, also for NaN or an infinity.
struct Weighted : Function<Floats> {
  AXIAL_SCALAR T scalar(const T& a, const T& weight) { return kernels::choose(weight == 0, T{0}, a) * weight; }
  AXIAL_VECTOR vector(Out& out, const V& a, const V& weight) {
    out = (V)((kernels::Bits<V>)a & (weight != 0.0F)) * weight;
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
    const V negative = (V)((kernels::Bits<V>)a | vector_math::sign_bit);
    V power, rest;
    vector_math::exp(power, negative);
    vector_math::log1p(rest, power);
    Relu::vector(out, a);
    out += rest;
  }
};
struct Sqrt : Function<Floats> {
  AXIAL_SCALAR T scalar(T a) { return scalar_math::sqrt(a); }
  AXIAL_VECTOR vector(Out& out, const V& a) { vector_math::sqrt(out, a); }
};
struct Rsqrt : Function<Floats> {
  AXIAL_SCALAR T scalar(T a) { return 1 / scalar_math::sqrt(a); }
  AXIAL_VECTOR vector(Out& out, const V& a) { vector_math::sqrt(out, a); out = 1.0F / out; }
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
struct RoundToEven : Function<Floats, false> {
  AXIAL_SCALAR T scalar(T a) { return scalar_math::nearbyint(a); }
};
struct Floor : Function<Floats> {
  AXIAL_SCALAR T scalar(T a) { return scalar_math::floor(a); }
  AXIAL_VECTOR vector(Out& out, const V& a) { vector_math::floor(out, a); }
};
struct Ceil : Function<Floats> {
  AXIAL_SCALAR T scalar(T a) { return scalar_math::ceil(a); }
  AXIAL_VECTOR vector(Out& out, const V& a) { const V negated = -a; vector_math::floor(out, negated); out = -out; }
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
    if constexpr (std::is_same_v<Out, V>) out = a;
    else if constexpr (std::is_same_v<To, bool>) out = a != 0.0F;
    else out = __builtin_convertvector(-a, Out);
  }
};
/// Converts to the precision of the 16-bit `To`, which is computed as a float.
template <class To>
struct Round : Function<Anything, false> {
  AXIAL_SCALAR float scalar(T a) { return To(a); }
};

template <class F>
inline constexpr bool divides_v = std::is_same_v<F, Divide> || std::is_same_v<F, Remainder>;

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

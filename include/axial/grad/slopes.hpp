// The functions that the derivatives of elementwise functions are made of, besides those of backend/functions.hpp.
#pragma once

#include <axial/backend/functions.hpp>

AXIAL_BEGIN_STRICT_MATH

// The casts between vector types are C casts, because those are what every compiler takes for them.
namespace axial::detail::fn::slope {

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses, misc-redundant-expression)
/// A function whose `formula` reads the same for elements and for lanes. `X` is either, and `T` the element type.
#define AXIAL_ARITHMETIC(Name, formula, ...) \
  struct Name : Function<Numbers> { \
    template <class X, class T = X> AXIAL_HOST_DEVICE static X scalar(__VA_ARGS__) { return formula; } \
    template <class T, class X> AXIAL_INLINE static void vector(X& out, __VA_ARGS__) { out = formula; } \
  }

AXIAL_ARITHMETIC(Reciprocal, 1 / a, const X& a);
AXIAL_ARITHMETIC(Successor, a + 1, const X& a);
AXIAL_ARITHMETIC(Predecessor, a - 1, const X& a);
AXIAL_ARITHMETIC(MinusSquare, -a * a, const X& a);
AXIAL_ARITHMETIC(OverRootOfTwo, a * T(0.70710678118654752), const X& a);
AXIAL_ARITHMETIC(GeluTanhGate, a * (T(GeluTanh::linear) + T(GeluTanh::cubic) * a * a), const X& a);

// Each is the slope of the function in its name. `a` and `b` are that function's arguments, and `y` is its value.
AXIAL_ARITHMETIC(OfDivisor, -(a / b) / b, const X& a, const X& b);
AXIAL_ARITHMETIC(OfSqrt, T(0.5) / y, const X& y);
AXIAL_ARITHMETIC(OfRsqrt, T(-0.5) * y * y * y, const X& y);
AXIAL_ARITHMETIC(OfTanh, (1 - y) * (1 + y), const X& y);
AXIAL_ARITHMETIC(OfSigmoid, y * (1 - y), const X& y);
AXIAL_ARITHMETIC(OfErf, bell * T(1.1283791670955126), const X& bell);
AXIAL_ARITHMETIC(OfSilu, gate * (1 + a * (1 - gate)), const X& a, const X& gate);
AXIAL_ARITHMETIC(OfGelu, T(0.5) + T(0.5) * erf + a * bell * T(0.39894228040143268), const X& a, const X& erf, const X& bell);
AXIAL_ARITHMETIC(OfGeluTanh, gate + (gate * (1 - gate) * a) * T(GeluTanh::linear) + (gate * (1 - gate) * a * a) * a * T(3 * GeluTanh::cubic), const X& a, const X& gate);

#undef AXIAL_ARITHMETIC

#define AXIAL_SCALAR template <class T> AXIAL_HOST_DEVICE static T
#define AXIAL_VECTOR template <class T, class V> AXIAL_INLINE static void

/// `value` where `mask` is set, and else 0.
template <class V>
AXIAL_INLINE void where_set(V& out, const Bits<V>& mask, kernels::LaneOf<V> value) {
  out = (V)((Bits<V>)(V{} + value) & mask);
}

/// NaN passes its gradient on, as it does its value.
struct OfRelu : Function<Numbers> {
  AXIAL_SCALAR scalar(const T& y) { return y <= 0 ? 0 : 1; }
  AXIAL_VECTOR vector(V& out, const V& y) { where_set(out, ~(y <= 0), 1); }
};

/// By `a`. A tie gives each argument half.
struct OfMaximum : Function<Numbers> {
  AXIAL_SCALAR scalar(const T& a, const T& b) { return a < b ? 0 : a == b ? T(0.5) : 1; }
  AXIAL_VECTOR vector(V& out, const V& a, const V& b) {
    where_set(out, ~(a < b), 1);
    kernels::choose(out, a == b, V{} + T(0.5), out);
  }
};

/// By the argument number `Place`. On a bound, `a` has all of the gradient.
template <int Place>
struct OfClip : Function<Numbers> {
  AXIAL_SCALAR scalar(const T& a, const T& low, const T& high) {
    return (a > high || low > high ? 2 : a < low ? 1 : 0) == Place;
  }
  AXIAL_VECTOR vector(V& out, const V& a, const V& low, const V& high) {
    const Bits<V> is_high = (a > high) | (low > high);
    if constexpr (Place == 2) where_set(out, is_high, 1);
    else if constexpr (Place == 1) where_set(out, ~is_high & (a < low), 1);
    else where_set(out, ~is_high & ~(a < low), 1);
  }
};

/// The slope of `Weighted` by its weight. What a weight of 0 hides may be no number.
struct OfWeight : Function<Numbers> {
  AXIAL_SCALAR scalar(const T& a, const T& weight) { return kernels::choose(weight != 0 || a - a == 0, a, T{0}); }
  AXIAL_VECTOR vector(V& out, const V& a, const V& weight) { out = (V)((Bits<V>)a & ((weight != 0) | (a - a == 0))); }
};

/// 1 if the two are equal, or both are NaN, and else 0.
struct Match : Function<Numbers> {
  AXIAL_SCALAR scalar(const T& a, const T& b) { return a == b || (a != a && b != b); }
  AXIAL_VECTOR vector(V& out, const V& a, const V& b) { where_set(out, (a == b) | ((a != a) & (b != b)), 1); }
};
// NOLINTEND(bugprone-macro-parentheses, misc-redundant-expression)
// clang-format on

/// The digamma function.
struct OfLogGamma : Function<Floats, false> {
  AXIAL_SCALAR scalar(T a) {
    constexpr double pi = 3.141592653589793;
    double x = a;
    double sum = 0;
    if (x < 0) {
      const double angle = pi * (x - scalar_math::nearbyint(x));
      sum = -pi * scalar_math::cos(angle) / scalar_math::sin(angle);
      x = 1 - x;
    }
    // From 12 on, the series is exact for a double.
    for (int step = 0; step < 12 && x < 12; ++step) sum -= 1 / x++;
    const double s = 1 / (x * x);
    const double series =
        s * (1.0 / 12 - s * (1.0 / 120 - s * (1.0 / 252 - s * (1.0 / 240 - s * (1.0 / 132 - s * (691.0 / 32760))))));
    return static_cast<T>(sum + scalar_math::log(x) - 0.5 / x - series);
  }
};

#undef AXIAL_SCALAR
#undef AXIAL_VECTOR

}  // namespace axial::detail::fn::slope

AXIAL_END_STRICT_MATH

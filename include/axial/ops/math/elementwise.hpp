// Elementwise functions. Each runs at once on tensors and views, and extends an expression.
#pragma once

#include <axial/ops/math/map.hpp>

namespace axial {
namespace detail {

template <class... X>
struct LoneOperand : std::enable_if<sizeof...(X) == 1 && (is_operand_v<X> && ...), int> {};

/// For a function `(const X&... x)` of one operand. A pack loses to a user's own generic function of that name, however
/// that takes its argument. The price is that a temporary cannot give its buffer to the result.
template <class... X>
using if_lone_operand = typename LoneOperand<X...>::type;

}  // namespace detail

/// Starts an expression: elementwise operations on it are collected, and run in one pass by `eval`.
template <class X, detail::if_operand<X> = 0>
auto lazy(X&& x) {
  (void)sizeof(detail::MapRule<detail::Lazy, X>);
  return detail::map<detail::Lazy>("lazy", std::forward<X>(x));
}

/// Runs an expression, and gives a tensor.
template <class X, detail::if_operand<X> = 0>
auto eval(X&& x) {
  (void)sizeof(detail::MapRule<detail::Eval, X>);
  return detail::map<detail::Eval>("eval", std::forward<X>(x));
}

/// Converts the elements. A float becomes an integer by truncation, saturating, with 0 for NaN; an integer wraps.
template <class T, class X, detail::if_operand<X> = 0>
auto cast(X&& x) {
  (void)sizeof(detail::MapRule<detail::Cast<T>, X>);
  return detail::map<detail::Cast<T>>("cast", std::forward<X>(x));
}

/// `a` where `condition` holds, and else `b`. What is not chosen does not matter, NaN included.
template <class C, class A, class B, detail::if_operand<C> = 0>
auto where(C&& condition, A&& a, B&& b) {
  (void)sizeof(detail::MapRule<detail::fn::Where, C, A, B>);
  return detail::map<detail::fn::Where>("where", std::forward<C>(condition), std::forward<A>(a), std::forward<B>(b));
}

/// `minimum(maximum(x, low), high)`.
template <class X, class Low, class High, detail::if_operand<X> = 0>
auto clip(X&& x, const Low& low, const High& high) {
  (void)sizeof(detail::MapRule<detail::fn::Clip, X, Low, High>);
  return detail::map<detail::fn::Clip>("clip", std::forward<X>(x), low, high);
}

/// NaN if either is.
template <class A, class B, detail::if_operand<A, B> = 0>
auto minimum(A&& a, B&& b) {
  (void)sizeof(detail::MapRule<detail::fn::Minimum, A, B>);
  return detail::map<detail::fn::Minimum>("minimum", std::forward<A>(a), std::forward<B>(b));
}

/// NaN if either is.
template <class A, class B, detail::if_operand<A, B> = 0>
auto maximum(A&& a, B&& b) {
  (void)sizeof(detail::MapRule<detail::fn::Maximum, A, B>);
  return detail::map<detail::fn::Maximum>("maximum", std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B, detail::if_operand<A, B> = 0>
auto pow(A&& a, B&& b) {
  (void)sizeof(detail::MapRule<detail::fn::Pow, A, B>);
  return detail::map<detail::fn::Pow>("pow", std::forward<A>(a), std::forward<B>(b));
}

template <class X, detail::if_operand<X> = 0>
auto abs(X&& x) {
  (void)sizeof(detail::MapRule<detail::fn::Abs, X>);
  return detail::map<detail::fn::Abs>("abs", std::forward<X>(x));
}

/// To the nearest whole number, ties to even.
template <class X, detail::if_operand<X> = 0>
auto round(X&& x) {
  (void)sizeof(detail::MapRule<detail::fn::RoundToEven, X>);
  return detail::map<detail::fn::RoundToEven>("round", std::forward<X>(x));
}

template <class... X, detail::if_lone_operand<X...> = 0>
auto floor(const X&... x) {
  (void)sizeof(detail::MapRule<detail::fn::Floor, X...>);
  return detail::map<detail::fn::Floor>("floor", x...);
}

template <class... X, detail::if_lone_operand<X...> = 0>
auto ceil(const X&... x) {
  (void)sizeof(detail::MapRule<detail::fn::Ceil, X...>);
  return detail::map<detail::fn::Ceil>("ceil", x...);
}

template <class X, detail::if_operand<X> = 0>
auto exp(X&& x) {
  (void)sizeof(detail::MapRule<detail::fn::Exp, X>);
  return detail::map<detail::fn::Exp>("exp", std::forward<X>(x));
}

template <class X, detail::if_operand<X> = 0>
auto log(X&& x) {
  (void)sizeof(detail::MapRule<detail::fn::Log, X>);
  return detail::map<detail::fn::Log>("log", std::forward<X>(x));
}

/// `exp(x) - 1`, which is accurate near 0 too.
template <class... X, detail::if_lone_operand<X...> = 0>
auto expm1(const X&... x) {
  (void)sizeof(detail::MapRule<detail::fn::Expm1, X...>);
  return detail::map<detail::fn::Expm1>("expm1", x...);
}

/// `log(1 + x)`, which is accurate near 0 too.
template <class... X, detail::if_lone_operand<X...> = 0>
auto log1p(const X&... x) {
  (void)sizeof(detail::MapRule<detail::fn::Log1p, X...>);
  return detail::map<detail::fn::Log1p>("log1p", x...);
}

template <class X, detail::if_operand<X> = 0>
auto sqrt(X&& x) {
  (void)sizeof(detail::MapRule<detail::fn::Sqrt, X>);
  return detail::map<detail::fn::Sqrt>("sqrt", std::forward<X>(x));
}

/// `1 / sqrt(x)`.
template <class X, detail::if_operand<X> = 0>
auto rsqrt(X&& x) {
  (void)sizeof(detail::MapRule<detail::fn::Rsqrt, X>);
  return detail::map<detail::fn::Rsqrt>("rsqrt", std::forward<X>(x));
}

template <class X, detail::if_operand<X> = 0>
auto sin(X&& x) {
  (void)sizeof(detail::MapRule<detail::fn::Sin, X>);
  return detail::map<detail::fn::Sin>("sin", std::forward<X>(x));
}

template <class X, detail::if_operand<X> = 0>
auto cos(X&& x) {
  (void)sizeof(detail::MapRule<detail::fn::Cos, X>);
  return detail::map<detail::fn::Cos>("cos", std::forward<X>(x));
}

template <class X, detail::if_operand<X> = 0>
auto tanh(X&& x) {
  (void)sizeof(detail::MapRule<detail::fn::Tanh, X>);
  return detail::map<detail::fn::Tanh>("tanh", std::forward<X>(x));
}

template <class X, detail::if_operand<X> = 0>
auto erf(X&& x) {
  (void)sizeof(detail::MapRule<detail::fn::Erf, X>);
  return detail::map<detail::fn::Erf>("erf", std::forward<X>(x));
}

/// The logarithm of the gamma function's absolute value.
template <class X, detail::if_operand<X> = 0>
auto lgamma(X&& x) {
  (void)sizeof(detail::MapRule<detail::fn::LogGamma, X>);
  return detail::map<detail::fn::LogGamma>("lgamma", std::forward<X>(x));
}

/// `1 / (1 + exp(-x))`.
template <class X, detail::if_operand<X> = 0>
auto sigmoid(X&& x) {
  (void)sizeof(detail::MapRule<detail::fn::Sigmoid, X>);
  return detail::map<detail::fn::Sigmoid>("sigmoid", std::forward<X>(x));
}

/// `maximum(x, 0)`.
template <class X, detail::if_operand<X> = 0>
auto relu(X&& x) {
  (void)sizeof(detail::MapRule<detail::fn::Relu, X>);
  return detail::map<detail::fn::Relu>("relu", std::forward<X>(x));
}

/// `log(1 + exp(x))`, without overflow.
template <class... X, detail::if_lone_operand<X...> = 0>
auto softplus(const X&... x) {
  (void)sizeof(detail::MapRule<detail::fn::Softplus, X...>);
  return detail::map<detail::fn::Softplus>("softplus", x...);
}

/// `x * sigmoid(x)`.
template <class X, detail::if_operand<X> = 0>
auto silu(X&& x) {
  (void)sizeof(detail::MapRule<detail::fn::Silu, X>);
  return detail::map<detail::fn::Silu>("silu", std::forward<X>(x));
}

/// `x * (1 + erf(x / sqrt(2))) / 2`.
template <class X, detail::if_operand<X> = 0>
auto gelu(X&& x) {
  (void)sizeof(detail::MapRule<detail::fn::Gelu, X>);
  return detail::map<detail::fn::Gelu>("gelu", std::forward<X>(x));
}

/// `x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))) / 2`.
template <class X, detail::if_operand<X> = 0>
auto gelu_tanh(X&& x) {
  (void)sizeof(detail::MapRule<detail::fn::GeluTanh, X>);
  return detail::map<detail::fn::GeluTanh>("gelu_tanh", std::forward<X>(x));
}

// Programs have macros with the next three names. In parentheses, a name is not expanded.

/// -1, 0 or 1, and NaN for NaN.
template <class... X, detail::if_lone_operand<X...> = 0>
auto(sign)(const X&... x) {
  (void)sizeof(detail::MapRule<detail::fn::Sign, X...>);
  return detail::map<detail::fn::Sign>("sign", x...);
}

template <class... X, detail::if_lone_operand<X...> = 0>
auto(isnan)(const X&... x) {
  (void)sizeof(detail::MapRule<detail::fn::IsNan, X...>);
  return detail::map<detail::fn::IsNan>("isnan", x...);
}

/// Whether an element is neither NaN nor infinite.
template <class... X, detail::if_lone_operand<X...> = 0>
auto(isfinite)(const X&... x) {
  (void)sizeof(detail::MapRule<detail::fn::IsFinite, X...>);
  return detail::map<detail::fn::IsFinite>("isfinite", x...);
}

}  // namespace axial

// Arithmetic, comparisons, logic and bits. Operands broadcast by name, and either may be a plain number.
// Integers wrap around, and their division by zero throws.
#pragma once

#include <axial/ops/math/update.hpp>

namespace axial {
namespace detail {

template <class... Xs>
struct Computation : std::enable_if<(is_operand_v<Xs> || ...) && ((is_operand_v<Xs> || is_scalar_v<Xs>)&&...), int> {};

/// Streams and formatters have `<<`, `>>` and `%` too, so ours take nothing but operands and numbers.
template <class... Xs>
using if_computation = typename Computation<Xs...>::type;

}  // namespace detail

template <class A, class B, detail::if_operand<A, B> = 0>
auto operator+(A&& a, B&& b) {
  (void)sizeof(detail::MapRule<detail::fn::Add, A, B>);
  return detail::map<detail::fn::Add>("operator+", std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B, detail::if_operand<A, B> = 0>
auto operator-(A&& a, B&& b) {
  (void)sizeof(detail::MapRule<detail::fn::Subtract, A, B>);
  return detail::map<detail::fn::Subtract>("operator-", std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B, detail::if_operand<A, B> = 0>
auto operator*(A&& a, B&& b) {
  (void)sizeof(detail::MapRule<detail::fn::Multiply, A, B>);
  return detail::map<detail::fn::Multiply>("operator*", std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B, detail::if_operand<A, B> = 0>
auto operator/(A&& a, B&& b) {
  (void)sizeof(detail::MapRule<detail::fn::Divide, A, B>);
  return detail::map<detail::fn::Divide>("operator/", std::forward<A>(a), std::forward<B>(b));
}

/// What `/` leaves of integers. It has the sign of `a`.
template <class A, class B, detail::if_computation<A, B> = 0>
auto operator%(const A& a, const B& b) {
  (void)sizeof(detail::MapRule<detail::fn::Remainder, A, B>);
  return detail::map<detail::fn::Remainder>("operator%", a, b);
}

template <class X, detail::if_operand<X> = 0>
auto operator-(X&& x) {
  (void)sizeof(detail::MapRule<detail::fn::Negate, X>);
  return detail::map<detail::fn::Negate>("operator-", std::forward<X>(x));
}

template <class A, class B, detail::if_operand<A, B> = 0>
auto operator==(A&& a, B&& b) {
  (void)sizeof(detail::MapRule<detail::fn::Equal, A, B>);
  return detail::map<detail::fn::Equal>("operator==", std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B, detail::if_operand<A, B> = 0>
auto operator!=(A&& a, B&& b) {
  (void)sizeof(detail::MapRule<detail::fn::NotEqual, A, B>);
  return detail::map<detail::fn::NotEqual>("operator!=", std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B, detail::if_operand<A, B> = 0>
auto operator<(A&& a, B&& b) {
  (void)sizeof(detail::MapRule<detail::fn::Less, A, B>);
  return detail::map<detail::fn::Less>("operator<", std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B, detail::if_operand<A, B> = 0>
auto operator<=(A&& a, B&& b) {
  (void)sizeof(detail::MapRule<detail::fn::LessEqual, A, B>);
  return detail::map<detail::fn::LessEqual>("operator<=", std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B, detail::if_operand<A, B> = 0>
auto operator>(A&& a, B&& b) {
  (void)sizeof(detail::MapRule<detail::fn::Greater, A, B>);
  return detail::map<detail::fn::Greater>("operator>", std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B, detail::if_operand<A, B> = 0>
auto operator>=(A&& a, B&& b) {
  (void)sizeof(detail::MapRule<detail::fn::GreaterEqual, A, B>);
  return detail::map<detail::fn::GreaterEqual>("operator>=", std::forward<A>(a), std::forward<B>(b));
}

/// Both operands are always evaluated.
template <class A, class B, detail::if_operand<A, B> = 0>
auto operator&&(A&& a, B&& b) {
  (void)sizeof(detail::MapRule<detail::Logical<detail::fn::And>, A, B>);
  return detail::map<detail::Logical<detail::fn::And>>("operator&&", std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B, detail::if_operand<A, B> = 0>
auto operator||(A&& a, B&& b) {
  (void)sizeof(detail::MapRule<detail::Logical<detail::fn::Or>, A, B>);
  return detail::map<detail::Logical<detail::fn::Or>>("operator||", std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B, detail::if_operand<A, B> = 0>
auto operator&(A&& a, B&& b) {
  (void)sizeof(detail::MapRule<detail::fn::And, A, B>);
  return detail::map<detail::fn::And>("operator&", std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B, detail::if_operand<A, B> = 0>
auto operator|(A&& a, B&& b) {
  (void)sizeof(detail::MapRule<detail::fn::Or, A, B>);
  return detail::map<detail::fn::Or>("operator|", std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B, detail::if_operand<A, B> = 0>
auto operator^(A&& a, B&& b) {
  (void)sizeof(detail::MapRule<detail::fn::Xor, A, B>);
  return detail::map<detail::fn::Xor>("operator^", std::forward<A>(a), std::forward<B>(b));
}

template <class X, detail::if_operand<X> = 0>
auto operator!(X&& x) {
  (void)sizeof(detail::MapRule<detail::Logical<detail::fn::Not>, X>);
  return detail::map<detail::Logical<detail::fn::Not>>("operator!", std::forward<X>(x));
}

/// Flips the bits of integers, and negates bools.
template <class X, detail::if_operand<X> = 0>
auto operator~(const X& x) {
  (void)sizeof(detail::MapRule<detail::fn::Not, X>);
  return detail::map<detail::fn::Not>("operator~", x);
}

/// A count `b` that is negative, or not below the width of the integers, shifts all bits out.
template <class A, class B, detail::if_computation<A, B> = 0>
auto operator<<(const A& a, const B& b) {
  (void)sizeof(detail::MapRule<detail::fn::ShiftLeft, A, B>);
  return detail::map<detail::fn::ShiftLeft>("operator<<", a, b);
}

/// The same. A signed integer keeps its sign.
template <class A, class B, detail::if_computation<A, B> = 0>
auto operator>>(const A& a, const B& b) {
  (void)sizeof(detail::MapRule<detail::fn::ShiftRight, A, B>);
  return detail::map<detail::fn::ShiftRight>("operator>>", a, b);
}

}  // namespace axial

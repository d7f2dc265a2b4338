// Arithmetic, comparisons and logic. Operands broadcast by name, and either may be a plain number.
// Integers wrap around, and their division by zero throws.
#pragma once

#include <axial/ops/math/update.hpp>

namespace axial {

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
  (void)sizeof(detail::MapRule<detail::fn::And, A, B>);
  return detail::map<detail::fn::And>("operator&&", std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B, detail::if_operand<A, B> = 0>
auto operator||(A&& a, B&& b) {
  (void)sizeof(detail::MapRule<detail::fn::Or, A, B>);
  return detail::map<detail::fn::Or>("operator||", std::forward<A>(a), std::forward<B>(b));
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
  (void)sizeof(detail::MapRule<detail::fn::Not, X>);
  return detail::map<detail::fn::Not>("operator!", std::forward<X>(x));
}

}  // namespace axial

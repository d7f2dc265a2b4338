// Arithmetic, comparisons and logic. Operands broadcast by name, and either may be a plain number.
// Integers wrap around, and their division by zero throws.
#pragma once

#include <axial/ops/math/map.hpp>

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

/// Writes `x`, a tensor, view, expression or number, into `y` by name, repeating it along the axes that it lacks.
/// This and the in-place operators are right when the two overlap.
template <class Y, class X, detail::if_operand<Y> = 0>
auto assign(Y&& y, const X& x) {
  (void)sizeof(detail::UpdateRule<detail::fn::Identity, Y, X>);
  detail::update<detail::fn::Identity>("assign", std::forward<Y>(y), x);
}

template <class Y, class X, detail::if_operand<Y> = 0>
decltype(auto) operator+=(Y&& y, const X& x) {
  (void)sizeof(detail::UpdateRule<detail::fn::Add, Y, X>);
  detail::update<detail::fn::Add>("operator+=", std::forward<Y>(y), x);
  return static_cast<Y>(std::forward<Y>(y));
}

template <class Y, class X, detail::if_operand<Y> = 0>
decltype(auto) operator-=(Y&& y, const X& x) {
  (void)sizeof(detail::UpdateRule<detail::fn::Subtract, Y, X>);
  detail::update<detail::fn::Subtract>("operator-=", std::forward<Y>(y), x);
  return static_cast<Y>(std::forward<Y>(y));
}

template <class Y, class X, detail::if_operand<Y> = 0>
decltype(auto) operator*=(Y&& y, const X& x) {
  (void)sizeof(detail::UpdateRule<detail::fn::Multiply, Y, X>);
  detail::update<detail::fn::Multiply>("operator*=", std::forward<Y>(y), x);
  return static_cast<Y>(std::forward<Y>(y));
}

template <class Y, class X, detail::if_operand<Y> = 0>
decltype(auto) operator/=(Y&& y, const X& x) {
  (void)sizeof(detail::UpdateRule<detail::fn::Divide, Y, X>);
  detail::update<detail::fn::Divide>("operator/=", std::forward<Y>(y), x);
  return static_cast<Y>(std::forward<Y>(y));
}

}  // namespace axial

// Writing into a tensor or a view. Operands broadcast by name, and may be plain numbers.
#pragma once

#include <axial/ops/math/map.hpp>

#if defined(__NVCC__) || (!defined(__clang__) && __GNUC__ < 10)
#define AXIAL_KEEP_RESULT [[nodiscard]]
#else
#define AXIAL_KEEP_RESULT                                                                                        \
  [[nodiscard(                                                                                                   \
      "axial: the target is a temporary copy, so the write is lost. Keep the result, or write to a view of the " \
      "original; for ids, use scatter_add().")]]
#endif

namespace axial {
namespace detail {

void check_no_repeats(const char* operation, const Dims& dims, const std::int64_t* strides);

template <class F, class Y, class X>
using Updating =
    FirstError<Dense<Y>, rules::Assign<shape_t<Y>, ExtentOf<X>>,
               Require<is_writable_v<Y>, errors::ReadOnly<shape_t<Y>>>, typename Mapping<F, Plain<Y>, X>::Rule>;

template <class F, class Y, class X>
using UpdateRule = Raised<Updating<F, Y, X>, Y, X>;

/// `y = F(xs...)`, where `x` is the one of them that is not `y`.
template <class F, class Y, class X, class... Xs>
void write(const char* operation, const Y& y, const X& x, const Xs&... xs) {
  if constexpr (is_view_v<Y>) check_no_repeats(operation, detail::dims(y.shape()), y.strides().data());
  const auto shape = detail::derive<shape_t<Y>>(operation, y.shape(), x.shape());
  if constexpr (stops_midway_v<FormulaOf<F, Xs...>, space_t<Y>>) {
    const auto result = detail::uninitialized<element_t<Y>, space_t<Y>>(operation, shape);
    detail::map_into<F>(operation, shape, result, xs...);
    detail::copy_over(operation, shape, y, result);
  } else if constexpr (sizeof...(Xs) == 1 && (is_tensor_v<X> || is_view_v<X>)) {
    detail::copy_over(operation, shape, y, x);
  } else {
    detail::map_into<F>(operation, shape, y, xs...);
  }
}

/// `y = F(y, x)`, or `y = x` for the identity. The caller takes `sizeof(UpdateRule<F, Y, X>)`.
template <class F, class Y, class X>
void update(const char* name, Y&& y, const X& x) {
  if constexpr (is_error_v<Updating<F, Y, X>>) {
    [[maybe_unused]] const Invalid failed = detail::reject<Updating<F, Y, X>>(0, name, y, x);
    if constexpr (std::is_same_v<Plain<Y>, Invalid> && !std::is_const_v<std::remove_reference_t<Y>>)
      y = failed;
    else if constexpr (is_traced_v<Plain<Y>>)
      trace::mark_failed(trace::argument(y), failed.fault);
  } else {
    const AsOne<Y> one(name);
    const auto& argument = detail::as_argument<element_t<Y>>(name, x);
    if constexpr (std::is_same_v<F, fn::Identity>)
      detail::write<F>(name, y, argument, argument);
    else
      detail::write<F>(name, y, argument, y, argument);
  }
}

[[noreturn]] void fail_on_lost_write(const char* operation);

/// `y = x`. Unlike `+=`, it gives nothing back, so a temporary copy is no target.
template <class Y, class X>
struct Assignment {
  using Rule =
      Raised<FirstError<Updating<fn::Identity, Y, X>, Require<!is_tensor_v<Y>, errors::WriteToTemporary<shape_t<Y>>>>,
             Y, X>;

  static void run(const char* name, Y&& y, const X& x) {
    if constexpr (is_tensor_v<Y> && !is_error_v<Updating<fn::Identity, Y, X>>) {
      detail::reject<errors::WriteToTemporary<shape_t<Y>>>(0, name, y, x);
    } else {
      if (detail::is_doomed<Y>(y)) fail_on_lost_write(name);
      detail::update<fn::Identity>(name, std::forward<Y>(y), x);
    }
  }
};

template <class Y>
struct Lasting : std::enable_if<is_operand_v<Plain<Y>> && !is_expiring_v<Y>, int> {};
template <class Y>
struct Expiring : std::enable_if<is_expiring_v<Y>, int> {};

template <class Y>
using if_lasting = typename Lasting<Y>::type;
template <class Y>
using if_expiring = typename Expiring<Y>::type;

}  // namespace detail

/// Writes `x`, a tensor, view, expression or number, into `y` by name, repeating it along the axes that it lacks.
/// This and the in-place operators are right when the two overlap.
template <class Y, class X, detail::if_operand<Y> = 0>
auto assign(Y&& y, const X& x) {
  (void)sizeof(typename detail::Assignment<Y, X>::Rule);
  detail::Assignment<Y, X>::run("assign", std::forward<Y>(y), x);
}

template <class Y, class X, detail::if_lasting<Y> = 0>
decltype(auto) operator+=(Y&& y, const X& x) {
  (void)sizeof(detail::UpdateRule<detail::fn::Add, Y, X>);
  detail::update<detail::fn::Add>("operator+=", std::forward<Y>(y), x);
  return static_cast<Y>(std::forward<Y>(y));
}

template <class Y, class X, detail::if_lasting<Y> = 0>
decltype(auto) operator-=(Y&& y, const X& x) {
  (void)sizeof(detail::UpdateRule<detail::fn::Subtract, Y, X>);
  detail::update<detail::fn::Subtract>("operator-=", std::forward<Y>(y), x);
  return static_cast<Y>(std::forward<Y>(y));
}

template <class Y, class X, detail::if_lasting<Y> = 0>
decltype(auto) operator*=(Y&& y, const X& x) {
  (void)sizeof(detail::UpdateRule<detail::fn::Multiply, Y, X>);
  detail::update<detail::fn::Multiply>("operator*=", std::forward<Y>(y), x);
  return static_cast<Y>(std::forward<Y>(y));
}

template <class Y, class X, detail::if_lasting<Y> = 0>
decltype(auto) operator/=(Y&& y, const X& x) {
  (void)sizeof(detail::UpdateRule<detail::fn::Divide, Y, X>);
  detail::update<detail::fn::Divide>("operator/=", std::forward<Y>(y), x);
  return static_cast<Y>(std::forward<Y>(y));
}

template <class Y, class X, detail::if_lasting<Y> = 0>
decltype(auto) operator%=(Y&& y, const X& x) {
  (void)sizeof(detail::UpdateRule<detail::fn::Remainder, Y, X>);
  detail::update<detail::fn::Remainder>("operator%=", std::forward<Y>(y), x);
  return static_cast<Y>(std::forward<Y>(y));
}

template <class Y, class X, detail::if_lasting<Y> = 0>
decltype(auto) operator&=(Y&& y, const X& x) {
  (void)sizeof(detail::UpdateRule<detail::fn::And, Y, X>);
  detail::update<detail::fn::And>("operator&=", std::forward<Y>(y), x);
  return static_cast<Y>(std::forward<Y>(y));
}

template <class Y, class X, detail::if_lasting<Y> = 0>
decltype(auto) operator|=(Y&& y, const X& x) {
  (void)sizeof(detail::UpdateRule<detail::fn::Or, Y, X>);
  detail::update<detail::fn::Or>("operator|=", std::forward<Y>(y), x);
  return static_cast<Y>(std::forward<Y>(y));
}

template <class Y, class X, detail::if_lasting<Y> = 0>
decltype(auto) operator^=(Y&& y, const X& x) {
  (void)sizeof(detail::UpdateRule<detail::fn::Xor, Y, X>);
  detail::update<detail::fn::Xor>("operator^=", std::forward<Y>(y), x);
  return static_cast<Y>(std::forward<Y>(y));
}

template <class Y, class X, detail::if_lasting<Y> = 0>
decltype(auto) operator<<=(Y&& y, const X& x) {
  (void)sizeof(detail::UpdateRule<detail::fn::ShiftLeft, Y, X>);
  detail::update<detail::fn::ShiftLeft>("operator<<=", std::forward<Y>(y), x);
  return static_cast<Y>(std::forward<Y>(y));
}

template <class Y, class X, detail::if_lasting<Y> = 0>
decltype(auto) operator>>=(Y&& y, const X& x) {
  (void)sizeof(detail::UpdateRule<detail::fn::ShiftRight, Y, X>);
  detail::update<detail::fn::ShiftRight>("operator>>=", std::forward<Y>(y), x);
  return static_cast<Y>(std::forward<Y>(y));
}

// A temporary tensor is updated and given back. Only dropping that result loses the write, which no type can refuse.
AXIAL_BEGIN_SENTENCES

template <class Y, class X, detail::if_expiring<Y> = 0>
AXIAL_KEEP_RESULT auto operator+=(Y&& y, const X& x) {
  (void)sizeof(detail::UpdateRule<detail::fn::Add, Y, X>);
  detail::update<detail::fn::Add>("operator+=", y, x);
  return Y(std::forward<Y>(y));
}

template <class Y, class X, detail::if_expiring<Y> = 0>
AXIAL_KEEP_RESULT auto operator-=(Y&& y, const X& x) {
  (void)sizeof(detail::UpdateRule<detail::fn::Subtract, Y, X>);
  detail::update<detail::fn::Subtract>("operator-=", y, x);
  return Y(std::forward<Y>(y));
}

template <class Y, class X, detail::if_expiring<Y> = 0>
AXIAL_KEEP_RESULT auto operator*=(Y&& y, const X& x) {
  (void)sizeof(detail::UpdateRule<detail::fn::Multiply, Y, X>);
  detail::update<detail::fn::Multiply>("operator*=", y, x);
  return Y(std::forward<Y>(y));
}

template <class Y, class X, detail::if_expiring<Y> = 0>
AXIAL_KEEP_RESULT auto operator/=(Y&& y, const X& x) {
  (void)sizeof(detail::UpdateRule<detail::fn::Divide, Y, X>);
  detail::update<detail::fn::Divide>("operator/=", y, x);
  return Y(std::forward<Y>(y));
}

template <class Y, class X, detail::if_expiring<Y> = 0>
AXIAL_KEEP_RESULT auto operator%=(Y&& y, const X& x) {
  (void)sizeof(detail::UpdateRule<detail::fn::Remainder, Y, X>);
  detail::update<detail::fn::Remainder>("operator%=", y, x);
  return Y(std::forward<Y>(y));
}

template <class Y, class X, detail::if_expiring<Y> = 0>
AXIAL_KEEP_RESULT auto operator&=(Y&& y, const X& x) {
  (void)sizeof(detail::UpdateRule<detail::fn::And, Y, X>);
  detail::update<detail::fn::And>("operator&=", y, x);
  return Y(std::forward<Y>(y));
}

template <class Y, class X, detail::if_expiring<Y> = 0>
AXIAL_KEEP_RESULT auto operator|=(Y&& y, const X& x) {
  (void)sizeof(detail::UpdateRule<detail::fn::Or, Y, X>);
  detail::update<detail::fn::Or>("operator|=", y, x);
  return Y(std::forward<Y>(y));
}

template <class Y, class X, detail::if_expiring<Y> = 0>
AXIAL_KEEP_RESULT auto operator^=(Y&& y, const X& x) {
  (void)sizeof(detail::UpdateRule<detail::fn::Xor, Y, X>);
  detail::update<detail::fn::Xor>("operator^=", y, x);
  return Y(std::forward<Y>(y));
}

template <class Y, class X, detail::if_expiring<Y> = 0>
AXIAL_KEEP_RESULT auto operator<<=(Y&& y, const X& x) {
  (void)sizeof(detail::UpdateRule<detail::fn::ShiftLeft, Y, X>);
  detail::update<detail::fn::ShiftLeft>("operator<<=", y, x);
  return Y(std::forward<Y>(y));
}

template <class Y, class X, detail::if_expiring<Y> = 0>
AXIAL_KEEP_RESULT auto operator>>=(Y&& y, const X& x) {
  (void)sizeof(detail::UpdateRule<detail::fn::ShiftRight, Y, X>);
  detail::update<detail::fn::ShiftRight>("operator>>=", y, x);
  return Y(std::forward<Y>(y));
}

AXIAL_END_SENTENCES
#undef AXIAL_KEEP_RESULT

}  // namespace axial

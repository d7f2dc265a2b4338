// What a template asks of the axes of its arguments.
#pragma once

#include <axial/custom/reported.hpp>
#include <axial/ops/math/map.hpp>

namespace axial {
namespace detail {

/// The shape of a shape, tensor, view or expression. It needs no backend.
template <class X>
struct OwnShapeImpl : ShapeOfImpl<X> {};
template <class T, class Space, class S, int... Codes>
struct OwnShapeImpl<Expression<T, Space, S, Codes...>> {
  using type = S;
};
template <class X>
using OwnShape = typename OwnShapeImpl<Plain<X>>::type;

/// Taking its size marks those of `Needed...` that `X` lacks, unless no error is raised for an `X`.
template <class X, class... Needed>
using ReportedLacks = Reported<mp_if_c<is_sketched_v<Plain<X>> || is_error_v<Plain<X>>, mp_list<>,
                                       Without<mp_unique<mp_list<Needed...>>, AxesOf<OwnShape<X>>>>>;

// For the concepts. The result of an earlier error meets each, so that it adds no message.
template <class X>
inline constexpr bool is_stored_v = is_tensor_v<Plain<X>> || is_view_v<Plain<X>> ||
                                    (is_operand_v<Plain<X>> && is_error_v<Plain<X>>);
template <class X, class... Axes>
inline constexpr bool has_all_v = is_error_v<Plain<X>> || !is_error_v<HasAll<shape_t<X>, mp_list<Axes...>>>;
template <class X, class... Axes>
inline constexpr bool has_only_v = is_error_v<Plain<X>> || !is_error_v<HasExactly<shape_t<X>, mp_list<Axes...>>>;

}  // namespace detail

/// Stops the build unless `x`, a tensor, view, expression or shape, has each of `Axes...`. It may have others too.
/// Gives `x` back, or else `Invalid`.
template <class... Axes, class X>
decltype(auto) require_axes(X&& x) {
  using Rule = detail::HasAll<detail::OwnShape<X>, detail::mp_list<Axes...>>;
  if constexpr (is_error_v<Rule>) {
    (void)sizeof(detail::Raised<Rule, X>);
    (void)sizeof(detail::ReportedLacks<X, Axes...>);
    return detail::reject<Rule>(0, __func__, x);
  } else {
    return static_cast<X>(std::forward<X>(x));
  }
}

/// The same, but `x` may have no other axis. Their order is free.
template <class... Axes, class X>
decltype(auto) require_exactly(X&& x) {
  using Rule = detail::HasExactly<detail::OwnShape<X>, detail::mp_list<Axes...>>;
  if constexpr (is_error_v<Rule>) {
    (void)sizeof(detail::Raised<Rule, X>);
    (void)sizeof(detail::ReportedLacks<X, Axes...>);
    return detail::reject<Rule>(0, __func__, x);
  } else {
    return static_cast<X>(std::forward<X>(x));
  }
}

}  // namespace axial

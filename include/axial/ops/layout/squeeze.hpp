// Views with an axis of size 1 more or fewer.
#pragma once

#include <axial/ops/layout/slice.hpp>
#include <axial/rules/insert.hpp>

namespace axial {
namespace detail {

void check_size_one(const Dims& dims, int axis);

template <class X>
ViewLike<X, shape_t<X>> squeezed(X&& x, mp_list<> /*gone*/) {
  return x;
}

template <class X, class A, class... Rest>
auto squeezed(X&& x, mp_list<A, Rest...> /*gone*/) {
  check_size_one(detail::dims(x.shape()), axis_position_v<X, A>);
  return detail::squeezed(detail::selected<rules::Select<shape_t<X>, A>, A>(x, 0, "squeeze"), mp_list<Rest...>{});
}

}  // namespace detail

/// A view without `Axes...`, whose sizes and lengths must be 1. With none named, the axes of the static size 1 go: a
/// batch of one stays.
template <class... Axes, class X, detail::if_shaped<X> = 0>
auto squeeze(X&& x) {
  using Plan = detail::SqueezeImpl<detail::Dense<X>, Axes...>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<typename Plan::type>)
    return detail::reject<typename Plan::type>(sizeof(detail::Raised<typename Plan::type, X>), __func__, x);
  else
    return detail::squeezed(x, typename Plan::Named{});
}

/// Adds `A` if it has the static size 1, and else `Broadcast<A>`, at `Position` or as `copy_add_dim_by_tag` does. Gives
/// a view, or a tensor for an rvalue tensor.
template <class A, int Position = detail::by_default, class X, detail::if_shaped<X> = 0>
auto expand_dims(X&& x) {
  using Rule = rules::Insert<detail::Dense<X>, detail::mp_if<detail::IsUnit<A>, A, Broadcast<A>>, Position>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::reshaped(std::forward<X>(x), detail::derive<Rule>("expand_dims", x.shape()),
                            detail::strides_for<Rule>(x));
}

}  // namespace axial

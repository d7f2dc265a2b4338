// Copies with an axis more or fewer. Each gives a shape for a shape, and a new tensor for a tensor or view.
#pragma once

#include <axial/rules/insert.hpp>
#include <axial/shape/layout_copies.hpp>

namespace axial {

/// The position at which `copy_add_dim_by_tag<A>` adds to `X`.
template <class X, class A>
constexpr int get_default_new_axis_for_dim_tag() {
  using Rule = detail::FirstError<shape_t<X>, detail::Require<is_axis_v<A>, errors::NotAnAxis<A>>>;
  return detail::default_place<detail::AxesOf<X>, A>() + 0 * static_cast<int>(sizeof(Rule));
}

/// Adds `Broadcast<A>`. By default a batch axis goes first and a beam after it; a feature after the features, else
/// last; a run-time axis after the last run-time spatial axis; anything else after the last spatial axis, else before
/// the features, else last.
template <class A, int Position = detail::by_default, class X, detail::if_shaped<X> = 0>
auto copy_add_dim_by_tag(const X& x) {
  using Rule = rules::AddAxis<detail::Usable<X>, A, Position>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// Adds `Broadcast<Batch>`.
template <int Position = 0, class X, detail::if_shaped<X> = 0>
auto copy_add_batch_dim(const X& x) {
  using Rule = rules::AddBatchAxis<detail::Usable<X>, Position>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// `copy_add_dim_by_tag` for a spatial axis.
template <class A = Time, int Position = detail::by_default, class X, detail::if_shaped<X> = 0>
auto copy_add_spatial_dim(const X& x) {
  using Rule =
      detail::FirstError<detail::Usable<X>, detail::OfRole<A, Spatial>, rules::AddAxis<detail::Usable<X>, A, Position>>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// `copy_add_dim_by_tag` for a feature axis.
template <class A = Feature<1>, int Position = detail::by_default, class X, detail::if_shaped<X> = 0>
auto copy_add_feature_dim(const X& x) {
  using Rule = detail::FirstError<detail::Usable<X>, detail::OfRole<A, FeatureRole>,
                                  rules::AddAxis<detail::Usable<X>, A, Position>>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// Drops `Axes...`, which have the static size 1; with none named, all such axes.
template <class... Axes, class X, detail::if_shaped<X> = 0>
auto copy_squeeze_axes(const X& x) {
  using Rule = typename detail::SqueezeImpl<detail::Usable<X>, Axes...>::Known;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// Repeats each entry of the batch along `Beam`, which goes after it. If `x` has that axis, its size must agree.
template <class X, detail::if_shaped<X> = 0>
auto copy_extend_with_beam([[maybe_unused]] const X& x, [[maybe_unused]] Size<Beam> beam) {
  using Rule = rules::ExtendWithBeam<detail::Usable<X>>;
  if constexpr (is_error_v<Rule>) {
    (void)sizeof(detail::Raised<Rule, X>);
    return detail::relayout<Rule>(__func__, x);
  } else {
    return detail::Relayout<X>::apply(
        __func__, x, detail::derive<Rule>("copy_extend_with_beam", detail::shape_of(x), Shape<Beam>{beam}));
  }
}

}  // namespace axial

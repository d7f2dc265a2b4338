// The layout copies. Each gives a shape for a shape, and a new dense tensor for a tensor or view.
#pragma once

#include <axial/shape/shape.hpp>

namespace axial {
namespace detail {

/// Puts the data of an `X` into a new shape. The tensor layer specialises it.
template <class X>
struct Relayout {
  template <class S>
  static S apply(const char* /*operation*/, const X& /*x*/, S shape) {
    return shape;
  }

  template <class Rule, class... Xs>
  static auto fail(const char* /*operation*/, const Xs&... /*xs*/) {
    return mp_if_c<is_shape_v<X>, InvalidShape, Invalid>{};
  }
};

template <class Rule, class X, class... Target>
auto relayout(const char* operation, const X& x, const Target&... target) {
  if constexpr (is_error_v<Rule>) {
    return Relayout<X>::template fail<Rule>(operation, x, target...);
  } else if constexpr (sizeof...(Target) == 0) {
    return Relayout<X>::apply(operation, x, detail::derive<Rule>(operation, detail::shape_of(x)));
  } else {
    const auto both = detail::joint<Union<AxesOf<mp_front<mp_list<Target...>>>, AxesOf<X>>>(
        operation, detail::shape_of(x), detail::shape_of(target)...);
    // Data that is repeated takes the target's lengths. Otherwise it keeps its own, which may be longer.
    if constexpr (mp_empty<Without<Within<AxesOf<Rule>, NamesOf<Rule>>, AxesOf<X>>>::value) {
      return Relayout<X>::apply(operation, x, detail::derive<Rule>(operation, detail::shape_of(x)));
    } else {
      return Relayout<X>::apply(operation, x, detail::derive<Rule>(operation, both));
    }
  }
}

}  // namespace detail

/// Moves `A` to `Position`, which counts from the end if it is negative.
template <class A, int Position, class X, detail::if_shaped<X> = 0>
auto copy_move_axis(const X& x) {
  using Rule = rules::MoveAxis<detail::Usable<X>, A, Position>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// Gives `x` the axis order of `target`, with `Broadcast<A>` for each axis that it lacks.
template <class X, class Target, detail::if_shaped<X> = 0>
auto copy_compatible_to(const X& x, const Target& target) {
  using Rule = rules::CompatibleTo<detail::Usable<X>, shape_t<Target>>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x, target);
}

/// Gives `x` the axes of `target`, repeating its data along those that it lacks.
template <class X, class Target, detail::if_shaped<X> = 0>
auto copy_compatible_to(const X& x, const Target& target, UnbroadcastTag) {
  using Rule = rules::UnbroadcastTo<detail::Usable<X>, shape_t<Target>>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x, target);
}

/// Moves the axis with the batch role to `Position`.
template <int Position, class X, detail::if_shaped<X> = 0>
auto copy_with_batch_dim_axis(const X& x) {
  using Rule = rules::MoveRole<detail::Usable<X>, BatchRole, Position>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// Moves the axis with the time role to `Position`.
template <int Position, class X, detail::if_shaped<X> = 0>
auto copy_with_time_dim_axis(const X& x) {
  using Rule = rules::MoveRole<detail::Usable<X>, TimeRole, Position>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// Moves the axis with the feature role to `Position`.
template <int Position, class X, detail::if_shaped<X> = 0>
auto copy_with_feature_dim_axis(const X& x) {
  using Rule = rules::MoveRole<detail::Usable<X>, FeatureRole, Position>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// Moves the batch axis to the front.
template <class X, detail::if_shaped<X> = 0>
auto copy_as_batch_major(const X& x) {
  using Rule = rules::MoveRole<detail::Usable<X>, BatchRole, 0>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// Moves the time axis to the front.
template <class X, detail::if_shaped<X> = 0>
auto copy_as_time_major(const X& x) {
  using Rule = rules::MoveRole<detail::Usable<X>, TimeRole, 0>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// Moves the feature axis to the end.
template <class X, detail::if_shaped<X> = 0>
auto copy_with_feature_last(const X& x) {
  using Rule = rules::MoveRole<detail::Usable<X>, FeatureRole, -1>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// Batch, then feature, then the rest.
template <class X, detail::if_shaped<X> = 0>
auto copy_as_batch_feature_major(const X& x) {
  using Rule = rules::BatchFeatureMajor<detail::Usable<X>>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// Moves batch and time to the front, in their present order.
template <class X, detail::if_shaped<X> = 0>
auto copy_as_bt_or_tb_major(const X& x) {
  using Rule = rules::BtOrTbMajor<detail::Usable<X>>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// Batch, run-time axes, static axes, features; each group keeps its order.
template <class X, detail::if_shaped<X> = 0>
auto copy_as_batch_spatial_major(const X& x) {
  using Rule = rules::BatchSpatialMajor<detail::Usable<X>>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

}  // namespace axial

// Rules that put the same axes in another order.
#pragma once

#include <axial/rules/checks.hpp>

namespace axial::detail {

template <class S, class A, int Position>
struct MoveAxisImpl {
  static constexpr int rank = rank_v<S>;
  static constexpr bool in_range = -rank <= Position && Position < rank;
  static constexpr int place = !in_range ? 0 : (Position < 0 ? Position + rank : Position);
  using type = FirstError<A, Found<S, A>, Require<in_range, errors::PositionOutOfRange<mp_int<Position>, S>>,
                          ToShape<mp_insert_c<mp_remove<AxesOf<S>, A>, place, A>>>;
};

/// `S` with the list `Front` first; it may hold errors.
template <class S, class Front>
using MoveToFront = mp_apply<FirstError, mp_push_back<Front, ToShape<mp_append<Front, Without<AxesOf<S>, Front>>>>>;

template <class S>
struct BtOrTbMajorImpl {
  using B = WithRole<S, BatchRole>;
  using T = WithRole<S, TimeRole>;
  using type = FirstError<B, T, MoveToFront<S, Within<AxesOf<S>, mp_list<B, T>>>>;
};

template <class S>
struct BatchSpatialMajorImpl {
  using B = WithRole<S, BatchRole>;
  using Features = mp_copy_if_q<AxesOf<S>, HasRole<FeatureRole>>;
  using Between = Without<AxesOf<S>, mp_push_back<Features, B>>;
  using type = MoveToFront<S, mp_append<mp_list<B>, mp_remove_if<Between, IsStatic>, mp_copy_if<Between, IsStatic>>>;
};

template <class S, class... Order>
struct TransposeImpl {
  using Named = Selected<AxesOf<S>, Order...>;
  using type =
      FirstError<AllFound<S, Named>, NoneOf<Without<AxesOf<S>, Named>, errors::AxisLeftOut, S>, ToShape<Named>>;
};

}  // namespace axial::detail

namespace axial::rules {

/// `S` with `A` at `Position`, which counts from the end if it is negative.
template <class S, class A, int Position>
using MoveAxis = typename detail::MoveAxisImpl<S, A, Position>::type;

/// `S` with its one axis of `Role` at `Position`.
template <class S, class Role, int Position>
using MoveRole = MoveAxis<S, detail::WithRole<S, Role>, Position>;

/// `S` in the order `Order...`, which names every axis.
template <class S, class... Order>
using Transpose = typename detail::TransposeImpl<S, Order...>::type;

/// Batch, then feature, then the rest.
template <class S>
using BatchFeatureMajor =
    detail::MoveToFront<S, detail::mp_list<detail::WithRole<S, BatchRole>, detail::WithRole<S, FeatureRole>>>;

/// Batch and time first, in their present order.
template <class S>
using BtOrTbMajor = typename detail::BtOrTbMajorImpl<S>::type;

/// Batch, run-time axes, static axes, features; each group keeps its order.
template <class S>
using BatchSpatialMajor = typename detail::BatchSpatialMajorImpl<S>::type;

}  // namespace axial::rules

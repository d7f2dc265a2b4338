// Rules that add axes, drop them, or put stand-ins in their place.
#pragma once

#include <axial/rules/broadcast.hpp>
#include <axial/rules/regroup.hpp>

namespace axial::detail {

/// The position after the last axis of the list `Axes` that is in the list `Some`, or `otherwise`.
template <class Axes, class Some>
constexpr int place_after(int otherwise) {
  constexpr auto from_end = mp_find_if_q<mp_reverse<Axes>, mp_bind_front<mp_contains, Some>>::value;
  return mp_empty<Some>::value ? otherwise : static_cast<int>(mp_size<Axes>::value - from_end);
}

/// Where `A` goes among the list `Axes` if nobody says.
template <class Axes, class A>
constexpr int default_place() {
  using Spatials = mp_copy_if<Axes, IsSpatial>;
  if (has_role_v<A, BatchRole>) return 0;
  if (has_role_v<A, BeamRole>) return place_after<Axes, Selected<Axes, BatchRole>>(0);
  if (has_role_v<A, FeatureRole>) return place_after<Axes, Selected<Axes, FeatureRole>>(mp_size<Axes>::value);
  const int spatial = place_after<Axes, Spatials>(mp_find_if_q<Axes, HasRole<FeatureRole>>::value);
  return is_static_v<Unbroadcast<A>> ? spatial : place_after<Axes, mp_remove_if<Spatials, IsStatic>>(spatial);
}

/// Stands for the position that `default_place` gives.
inline constexpr int by_default = 1 << 20;

template <class S, class A, int Position>
struct InsertImpl {
  static constexpr int rank = rank_v<S>;
  static constexpr bool in_range = Position == by_default || (-rank - 1 <= Position && Position <= rank);
  static constexpr int place = Position == by_default ? default_place<AxesOf<S>, A>()
                               : !in_range            ? 0
                               : Position < 0         ? Position + rank + 1
                                                      : Position;
  using type = FirstError<S, Require<is_axis_v<Unbroadcast<A>>, errors::NotAnAxis<Unbroadcast<A>>>,
                          Require<in_range, errors::PositionOutOfRange<mp_int<Position>, S>>,
                          MakeShape<mp_insert_c<AxesOf<S>, place, A>>>;
};

template <class A>
using StandIn = Broadcast<Unbroadcast<A>>;

template <class A>
using IsUnit = mp_bool<static_size_v<A> == 1>;

template <class S, class... Gone>
struct SqueezeImpl {
  using Named = mp_if_c<sizeof...(Gone) == 0, mp_copy_if<AxesOf<S>, IsUnit>, Selected<AxesOf<S>, Gone...>>;
  using type =
      FirstError<AllPresent<S, Named>, NoneOf<mp_remove_if<mp_copy_if<Named, IsStatic>, IsUnit>, errors::NotSizeOne, S>,
                 ToShape<Without<AxesOf<S>, Named>>>;
  /// The same for axes whose size of 1 is known.
  using Known = FirstError<type, NoneOf<mp_remove_if<Named, IsStatic>, errors::NotSizeOne, S>, type>;
};

template <class Axes, class A>
using WithAxis = mp_if<mp_contains<mp_transform<Unbroadcast, Axes>, Unbroadcast<A>>,
                       mp_transform_q<StretchTo<mp_list<A>>, Axes>, mp_insert_c<Axes, default_place<Axes, A>(), A>>;

template <class... Shapes>
struct CommonDataImpl {
  using Leader = mp_min_element<mp_reverse<mp_list<Shapes...>>, HasMoreAxes>;
  template <class S>
  using ComparableToAll = FirstError<Comparable<S, Shapes>...>;
  using type = FirstError<Shapes..., ComparableToAll<Shapes>...,
                          MakeShape<mp_fold<mp_append<AxesOf<Shapes>...>, AxesOf<Leader>, WithAxis>>>;
};

template <class S, class... Kept>
struct BroadcastShapeImpl {
  using Named = mp_if_c<sizeof...(Kept) == 0, Selected<AxesOf<S>, FeatureRole>, Selected<AxesOf<S>, Kept...>>;
  template <class A>
  using Replaced = mp_if<mp_contains<Named, A>, A, StandIn<A>>;
  using type =
      FirstError<AllFound<S, Named>, KeepsShardedParents<S, Named>, ToShape<mp_transform<Replaced, AxesOf<S>>>>;
};

template <class S, class... Gone>
struct ExcludeImpl {
  using Named = Selected<AxesOf<S>, Gone...>;
  using Kept = Without<AxesOf<S>, Named>;
  /// For a use that needs no lengths.
  using Sizes = FirstError<AllFound<S, Named>, ToShape<Kept>>;
  using type = FirstError<Sizes, KeepsShardedParents<S, Kept>, Sizes>;
};

/// The shape of `rules::Replace`, also where `A` or `To` is a shard.
template <class S, class A, class To>
using Substituted = FirstError<Found<S, A>, KeepsParents<S, A, mp_list<To>>, MakeShape<mp_replace<AxesOf<S>, A, To>>>;

template <class A, class Role>
using OfRole =
    Require<std::is_same_v<Role, Spatial> ? IsSpatial<A>::value : has_role_v<A, Role>, errors::WrongRole<A, Role>>;

template <class S, class... Along>
struct DiagonalImpl {
  using Named = mp_if_c<sizeof...(Along) == 0, AxesOf<S>, Selected<AxesOf<S>, Along...>>;
  template <class A>
  using Check = FirstError<Childless<S, A>, NotPacked<S, A>>;
  using type = FirstError<AllPresent<S, Named>, mp_apply<FirstError, mp_push_back<mp_transform<Check, Named>, Ok>>,
                          MakeShape<mp_append<AxesOf<S>, mp_transform<Prime, Named>>>>;
};

}  // namespace axial::detail

namespace axial::rules {

/// `S` with `A` at `Position`, from `-rank - 1` to `rank`, or else at its default place.
template <class S, class A, int Position = detail::by_default>
using Insert = typename detail::InsertImpl<S, A, Position>::type;

/// The same with `Broadcast<A>`.
template <class S, class A, int Position = detail::by_default>
using AddAxis = Insert<S, detail::StandIn<A>, Position>;

/// The same, if `S` has no batch axis.
template <class S, int Position = 0>
using AddBatchAxis = detail::FirstError<
    detail::NoneOf<detail::mp_remove_if<detail::Selected<detail::AxesOf<S>, BatchRole>, detail::IsPrime>,
                   errors::DuplicateAxis, S>,
    AddAxis<S, Batch, Position>>;

/// `S` with `Beam` after its batch axis, unless it has that already.
template <class S>
using ExtendWithBeam = detail::FirstError<detail::WithRole<S, BatchRole>, detail::Unsharded<S, detail::mp_list<Beam>>,
                                          detail::MakeShape<detail::WithAxis<detail::AxesOf<S>, Beam>>>;

/// `S` without `Gone...`, which may have the size 1. With none named, without the axes of the static size 1.
template <class S, class... Gone>
using Squeeze = typename detail::SqueezeImpl<S, Gone...>::type;

/// `S` without `Gone...`.
template <class S, class... Gone>
using Exclude = typename detail::ExcludeImpl<S, Gone...>::type;

/// `S` without its one axis of `Role`.
template <class S, class Role>
using ExcludeRole =
    detail::FirstError<detail::WithRole<S, Role>, Exclude<S, detail::AxisOrVoid<detail::WithRole<S, Role>>>>;

/// `S` with `To`, of any size, in the place of `A`.
template <class S, class A, class To>
using Replace = detail::FirstError<detail::Present<S, A>, detail::SplitAlike<A, To>, detail::Substituted<S, A, To>>;

/// The first shape of the highest rank, with each axis that only the others have at its default place.
template <class... Shapes>
using CommonData = typename detail::CommonDataImpl<Shapes...>::type;

/// `S` with stand-ins for all axes but `Kept...`, which are by default the features.
template <class S, class... Kept>
using BroadcastShape = typename detail::BroadcastShapeImpl<S, Kept...>::type;

/// `S`, and then `Prime<A>` for each of `Along...`, which are by default all its axes.
template <class S, class... Along>
using Diagonal = typename detail::DiagonalImpl<S, Along...>::type;

}  // namespace axial::rules

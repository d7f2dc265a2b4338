// Rules for shapes that meet by name.
#pragma once

#include <axial/rules/checks.hpp>

namespace axial::detail {

template <class Left, class Right>
struct HasCrossedParents {
  template <class A, class L = ParentsIn<AxesOf<Left>, A>, class R = ParentsIn<AxesOf<Right>, A>>
  using fn = mp_bool<!mp_empty<Without<L, R>>::value && !mp_empty<Without<R, L>>::value>;
};

/// The axes that `S` stands for and `Other` does not.
template <class S, class Other>
using Lacking = Without<NamesOf<S>, NamesOf<Other>>;

template <class Left, class Right>
struct UnmixedImpl {
  template <class A>
  using IsMatched = mp_contains<mp_transform<WholeOf, Lacking<Right, Left>>, WholeOf<A>>;
  using type = NoneOf<mp_copy_if<Lacking<Left, Right>, IsMatched>, errors::ShardAndWhole, Right>;
};

/// Checks that neither shape has a shard where the other has its whole.
template <class Left, class Right>
using Unmixed = typename UnmixedImpl<Left, Right>::type;

template <class Left, class Right, bool = has_shards_v<Left> || has_shards_v<Right>>
struct ComparableImpl {
  using type =
      NoneOf<mp_copy_if_q<Within<mp_copy_if<AxesOf<Left>, IsRagged>, AxesOf<Right>>, HasCrossedParents<Left, Right>>,
             errors::ParentsDiffer, Left, Right>;
};
template <class Left, class Right>
struct ComparableImpl<Left, Right, true> {
  using type = FirstError<Unmixed<Left, Right>, typename ComparableImpl<Left, Right, false>::type>;
};

/// Checks that the lengths of every shared axis can be compared: one side's parents contain the other's. A shard and
/// its whole would meet as different axes, and are refused.
template <class Left, class Right>
using Comparable = typename ComparableImpl<Left, Right>::type;

/// Turns `Broadcast<A>` into `A` where the list `Axes` has `A`.
template <class Axes>
struct StretchTo {
  template <class A>
  using fn = mp_if<mp_contains<Axes, Unbroadcast<A>>, Unbroadcast<A>, A>;
};

/// The axes of `Left`, stretched where `Right` asks for it, and then the new ones of `Right`. Both are lists.
template <class Left, class Right>
struct UnionImpl {
  using Stretched = mp_transform_q<StretchTo<Right>, Left>;
  using type = mp_append<Stretched, Without<mp_transform_q<StretchTo<Left>, Right>, Stretched>>;
};
template <class Left, class Right>
using Union = typename UnionImpl<Left, Right>::type;

template <class Left, class Right>
struct BroadcastImpl {
  static constexpr bool left_leads = mp_empty<Lacking<Right, Left>>::value;
  static constexpr bool right_leads = mp_empty<Lacking<Left, Right>>::value;
  using type = FirstError<
      Left, Right,
      Require<left_leads || right_leads, errors::CannotBroadcast<FrontOr<Lacking<Right, Left>>, Right, Left>>,
      Comparable<Left, Right>,
      MakeShape<mp_if_c<left_leads, Union<AxesOf<Left>, AxesOf<Right>>, Union<AxesOf<Right>, AxesOf<Left>>>>>;
};
template <class S>
struct BroadcastImpl<S, S> {
  using type = S;
};

template <class Left, class Right>
using BroadcastTwo = typename BroadcastImpl<Left, Right>::type;

template <class Left, class Right>
using HasMoreAxes = mp_bool<(rank_v<Left> > rank_v<Right>)>;

// The first shape of the highest rank leads, so that any one operand may be the one that has every axis.
template <class... Shapes>
struct ElementwiseImpl {
  using type =
      FirstError<Shapes..., mp_fold<mp_list<Shapes...>, mp_min_element<mp_reverse<mp_list<Shapes...>>, HasMoreAxes>,
                                    BroadcastTwo>>;
};

/// Checks that `Target` stands for every axis of `S`.
template <class S, class Target>
using Covered =
    FirstError<S, Target, NoneOf<Lacking<S, Target>, errors::NotInTarget, S, Target>, Comparable<S, Target>>;

template <class S, class Target>
struct FitsImpl {
  using type =
      FirstError<Covered<S, Target>,
                 NoneOf<Without<Union<AxesOf<Target>, AxesOf<S>>, AxesOf<Target>>, errors::NotInTarget, S, Target>>;
};

/// Checks that `S` stretches to `Target`, which itself stays as it is.
template <class S, class Target>
using Fits = typename FitsImpl<S, Target>::type;

template <class S>
struct KeepOrBroadcast {
  template <class A>
  using fn = mp_if_c<has_axis_v<S, A>, A, Broadcast<A>>;
};

}  // namespace axial::detail

namespace axial::rules {

/// The shape of an elementwise result: that of the first operand that has every axis.
template <class... Shapes>
using Elementwise = typename detail::ElementwiseImpl<Shapes...>::type;

/// `Target`, if a tensor of the shape `Source` can be written into it.
template <class Target, class Source>
using Assign = detail::FirstError<detail::Fits<Source, Target>, Target>;

/// `S` in the order of `Target`, with `Broadcast<A>` for each axis that it lacks.
template <class S, class Target>
using CompatibleTo =
    detail::FirstError<detail::Covered<S, Target>,
                       detail::ToShape<detail::mp_transform_q<detail::KeepOrBroadcast<S>, detail::NamesOf<Target>>>>;

/// `S` repeated until it has the axes of `Target`.
template <class S, class Target>
using UnbroadcastTo = detail::FirstError<detail::Covered<S, Target>,
                                         detail::MakeShape<detail::Union<detail::AxesOf<Target>, detail::AxesOf<S>>>>;

}  // namespace axial::rules

// Rules that take a part of an axis, by position or by ids.
#pragma once

#include <axial/rules/broadcast.hpp>
#include <axial/rules/regroup.hpp>

namespace axial::detail {

template <class S, class A, class Ids>
struct GatherImpl {
  using Others = mp_remove<AxesOf<S>, A>;
  using Spliced =
      Splice<mp_transform_q<StretchTo<AxesOf<Ids>>, AxesOf<S>>, A,
             Without<mp_transform_q<StretchTo<Others>, AxesOf<Ids>>, mp_transform_q<StretchTo<AxesOf<Ids>>, Others>>>;
  // The lengths under `A` are gathered too, so they come to vary over every axis of the ids.
  template <class Child>
  using CanFollow = mp_empty<Without<AxesOf<Ids>, ParentsIn<Spliced, Child>>>;
  using type = FirstError<S, Ids, Present<S, A>, Comparable<ToShape<Others>, Ids>,
                          NoChildren<S, A, mp_remove_if<ChildrenOf<S, A>, CanFollow>>, MakeShape<Spliced>>;
};

template <class S, class A, class To>
struct SliceAsImpl {
  using type =
      FirstError<Present<S, A>, SplitAlike<A, To>, KeepsParents<S, A, mp_list<To>>,
                 Require<!is_static_v<A> || static_size_v<To> <= static_size_v<A>, errors::StaticSizesDiffer<A, To>>,
                 MakeShape<mp_replace<AxesOf<S>, A, To>>>;
};

}  // namespace axial::detail

namespace axial::rules {

/// `S` without `A`.
template <class S, class A>
using Select = detail::FirstError<detail::Present<S, A>, detail::ToShape<detail::mp_remove<detail::AxesOf<S>, A>>>;

/// `S`, if `A` can take another size at run time.
template <class S, class A>
using Slice =
    detail::FirstError<detail::Present<S, A>, detail::Require<!is_static_v<A>, errors::SliceOfStaticAxis<A, S>>, S>;

/// `S` with `To` in the place of a part of `A`.
template <class S, class A, class To>
using SliceAs = typename detail::SliceAsImpl<S, A, To>::type;

/// `S` with `Sliced<A, Begin, End>` in the place of `A`.
template <class S, class A, int Begin, int End>
using StaticSlice = detail::FirstError<detail::Present<S, A>,
                                       detail::Require<0 <= Begin && Begin <= End && End <= static_size_v<A>,
                                                       errors::BadStaticSlice<Sliced<A, Begin, End>, S>>,
                                       SliceAs<S, A, Sliced<A, Begin, End>>>;

/// `S` with the axes of `Ids` in the place of `A`. Those that `S` has too are batch axes, and stay where they are.
template <class S, class A, class Ids>
using Gather = typename detail::GatherImpl<S, A, Ids>::type;

}  // namespace axial::rules

// Rules that rename, split, merge and pack axes.
#pragma once

#include <axial/rules/parts.hpp>

namespace axial::detail {

template <class... Parts>
inline constexpr std::int64_t static_factor = (std::int64_t{1} * ... * (is_static_v<Parts> ? static_size_v<Parts> : 1));

/// Whether `Whole` can have the size of the product of `Parts...`, as far as static sizes tell.
template <class Whole, class... Parts>
constexpr bool can_be_product() {
  constexpr std::int64_t factor = static_factor<Parts...>;
  if constexpr (!is_static_v<Whole>)
    return true;
  else if constexpr ((is_static_v<Parts> && ...) || factor == 0)
    return static_size_v<Whole> == factor;
  else
    return static_size_v<Whole> % factor == 0;
}

template <class... Parts>
struct ProductImpl {
  using type = Merged<Parts...>;
};
template <class Part>
struct ProductImpl<Part> {
  using type = Part;
};

/// Checks that `Old` has no children in `S`, unless its name lives on in the list `News`.
template <class S, class Old, class News>
using KeepsParents = mp_if<std::is_same<mp_list<Old>, News>, Ok, Childless<S, Old>>;

/// Checks that `Whole` is split over the ranks as its outermost part is, and that no other part is a shard.
template <class Whole, class Parts, bool = has_shards_v<ToShape<mp_push_back<Parts, Whole>>>>
struct SameShards {
  using type = Ok;
};
template <class Whole, class First, class... Rest>
struct SameShards<Whole, mp_list<First, Rest...>, true> {
  using type = FirstError<NoneOf<mp_copy_if<mp_list<Rest...>, IsSharded>, errors::InnerShard, Shape<First, Rest...>>,
                          SplitAlike<Whole, First>>;
};

template <class S, class A, class... Parts>
struct SplitImpl {
  using type = FirstError<
      Found<S, A>, Require<(sizeof...(Parts) > 0), errors::NoAxisNamed<S>>,
      typename SameShards<A, mp_list<Parts...>>::type, KeepsParents<S, A, mp_list<Parts...>>,
      Require<can_be_product<A, Parts...>(), errors::StaticSizesDiffer<A, typename ProductImpl<Parts...>::type>>,
      typename SameParts<A, typename ProductImpl<Parts...>::type>::type,
      MakeShape<Splice<AxesOf<S>, A, mp_list<Parts...>>>>;
};

/// Checks that the list `Sized` leaves at most one of the list `Parts` without a size.
template <class Parts, class Sized>
struct SplitSizesImpl {
  using Open = Without<mp_remove_if<Parts, IsStatic>, Sized>;
  using type = FirstError<AllFound<ToShape<Parts>, Sized>,
                          Require<(mp_size<Open>::value <= 1),
                                  errors::CannotInferSizes<FrontOr<Open>, FrontOr<mp_remove<Open, FrontOr<Open>>>>>>;
};

template <class S, class To, class Parts>
struct MergeImpl {
  using type = FirstError<S, errors::NoAxisNamed<S>>;
};
template <class S, class To, class First, class... Rest>
struct MergeImpl<S, To, mp_list<First, Rest...>> {
  using Parts = mp_list<First, Rest...>;
  using type =
      FirstError<AllFound<S, Parts>, typename SameShards<To, Parts>::type,
                 NoneOf<mp_copy_if<mp_list<Rest...>, IsRagged>, errors::RaggedPartNotFirst, S>, Childless<S, First>,
                 Childless<S, Rest>...,
                 Require<can_be_product<To, First, Rest...>(), errors::StaticSizesDiffer<mp_rename<Parts, Merged>, To>>,
                 typename SameParts<To, typename ProductImpl<First, Rest...>::type>::type,
                 MakeShape<mp_replace<Without<AxesOf<S>, mp_list<Rest...>>, First, To>>>;
};

template <class S>
struct FlattenTimeImpl {
  using Outer = AxisOrVoid<WithRole<S, BatchRole>>;
  using Inner = AxisOrVoid<WithRole<S, TimeRole>>;
  using type = FirstError<WithRole<S, BatchRole>, WithRole<S, TimeRole>,
                          Require<mp_empty<mp_remove<ParentsIn<AxesOf<S>, Inner>, Outer>>::value &&
                                      !IsRagged<Outer>::value && !IsPacked<Outer>::value,
                                  errors::CannotPack<Inner, S>>,
                          MakeShape<mp_push_front<Without<AxesOf<S>, mp_list<Outer, Inner>>, Packed<Outer, Inner>>>>;
};

template <class S, class Packs = mp_copy_if<AxesOf<S>, IsPacked>>
struct UnflattenTimeImpl {
  using type = FirstError<S, errors::NotPacked<S>>;
};
template <class S, class B, class T>
struct UnflattenTimeImpl<S, mp_list<Packed<B, T>>> {
  using Outer = B;
  using Inner = T;
  template <class Child>
  using VariesOverOuter = mp_bool<!mp_empty<ParentsIn<mp_list<B>, Child>>::value>;
  using type = FirstError<NoChildren<S, Packed<B, T>, mp_remove_if<ChildrenOf<S, Packed<B, T>>, VariesOverOuter>>,
                          MakeShape<Splice<AxesOf<S>, Packed<B, T>, mp_list<B, T>>>>;
};

}  // namespace axial::detail

namespace axial::rules {

/// `S` with `Parts...` in the place of `A`.
template <class S, class A, class... Parts>
using Split = typename detail::SplitImpl<S, A, Parts...>::type;

/// `S` with `To` in the place of `From`: a split into one part.
template <class S, class From, class To>
using Rename = Split<S, From, To>;

/// `S` with `To` in the place of the first of `Parts...`, and without the others.
template <class S, class To, class... Parts>
using MergeAs = typename detail::MergeImpl<S, To, detail::Selected<detail::AxesOf<S>, Parts...>>::type;

template <class S, class... Parts>
using Merge = MergeAs<S, detail::mp_rename<detail::Selected<detail::AxesOf<S>, Parts...>, Merged>, Parts...>;

/// `S` with its batch and time axes packed into one, which goes first.
template <class S>
using FlattenTime = typename detail::FlattenTimeImpl<S>::type;

/// `S` with the two parts of its `Packed` axis in that axis's place.
template <class S>
using UnflattenTime = typename detail::UnflattenTimeImpl<S>::type;

}  // namespace axial::rules

// Rules that join shapes along an axis, and that write entries back by id.
#pragma once

#include <axial/rules/resize.hpp>

namespace axial::detail {

/// Checks that `S` has the axes in the list `Others` and `A`, and no more.
template <class S, class A, class Others, class First>
using HasOnly =
    FirstError<S, AllFound<S, Others>, NoneOf<Without<mp_remove<AxesOf<S>, A>, Others>, errors::NotInTarget, S, First>>;

/// Checks that the lengths under a child of `A` vary over `A` too, as they differ from part to part. So does a child's
/// size, and with it the place of a shard.
template <class S, class A>
struct JoinsChildren {
  template <class Child>
  using Check = NoChildren<S, Child, Without<ChildrenOf<S, Child>, ChildrenOf<S, A>>>;
  using type =
      mp_apply<FirstError, mp_push_back<mp_transform<Check, ChildrenOf<S, A>>, Unsharded<S, ChildrenOf<S, A>>, S>>;
};

template <class Along, class Shapes, bool = mp_size<Along>::value == mp_size<Shapes>::value>
struct JoinAxesImpl {
  using type = mp_apply<FirstError, mp_push_back<Shapes, errors::WrongCount<ToShape<Along>, mp_size<Shapes>>>>;
};
template <class... Along, class... Shapes>
struct JoinAxesImpl<mp_list<Along...>, mp_list<Shapes...>, true> {
  template <class To, class First = mp_front<mp_list<Shapes...>>, class A = mp_front<mp_list<Along...>>>
  using As = FirstError<Present<Shapes, Along>..., HasOnly<Shapes, Along, mp_remove<AxesOf<First>, A>, First>...,
                        KeepsParents<Shapes, Along, mp_list<To>>...,
                        typename JoinsChildren<rules::Replace<First, A, To>, To>::type>;
  using type = As<Concat<Along...>>;
};

template <class Along, class... Shapes>
struct JoinImpl {
  using Axes = Along;
  using To = mp_rename<Along, Concat>;
  using type = typename JoinAxesImpl<Along, mp_list<Shapes...>>::type;
};
template <class A, class... Shapes>
struct JoinImpl<mp_list<A>, Shapes...> {
  using Axes = mp_fill<mp_list<Shapes...>, A>;
  using To = mp_if_c<is_static_v<A> && (sizeof...(Shapes) > 1), mp_rename<Axes, Concat>, A>;
  using type = typename JoinAxesImpl<Axes, mp_list<Shapes...>>::template As<To>;
};

template <class A, class First, class... Rest>
struct StackImpl {
  using Result = MakeShape<mp_push_front<AxesOf<First>, A>>;
  using type = FirstError<First, Present<Result, A>, NotPacked<First, A>, HasOnly<Rest, void, AxesOf<First>, First>...,
                          typename JoinsChildren<Result, A>::type>;
};

template <class A, std::size_t Count>
using HoldsCount = Require<!is_static_v<A> || static_size_v<A> == int{Count}, errors::WrongCount<A, mp_size_t<Count>>>;

template <class S, class A, class... Parts>
using SplitInto =
    FirstError<Present<S, A>, Require<(sizeof...(Parts) > 0), errors::NoAxisNamed<S>>, rules::SliceAs<S, A, Parts>...,
               NoneOf<mp_remove_if<mp_list<Parts...>, IsStatic>, errors::MissingSize, S>,
               Require<!is_static_v<A> || static_size_v<A> == (0 + ... + static_size_v<Parts>),
                       errors::StaticSizesDiffer<A, Concat<Parts...>>>,
               typename SameParts<A, Concat<Parts...>>::type, S>;

/// Whether `B` is `A`, or what `tile` makes of it.
template <class A, class B>
struct IsTilingOf : std::is_same<A, B> {};
template <class A, class Inner, int Mul, int Add>
struct IsTilingOf<A, Affine<Inner, Mul, Add>> {
  template <class Base>
  static constexpr int factor(mp_identity<Base> /*axis*/) {
    return 1;
  }
  template <class Base, int BaseMul, int BaseAdd>
  static constexpr int factor(mp_identity<Affine<Base, BaseMul, BaseAdd>> /*axis*/) {
    return BaseMul == 0 ? 1 : BaseMul;
  }
  template <int Repeats>
  static constexpr bool repeats =
      Repeats >= 0 && std::is_same_v<rules::AffineOf<A, Repeats, 0>, Affine<Inner, Mul, Add>>;
  static constexpr bool value =
      std::is_same_v<A, Affine<Inner, Mul, Add>> || repeats<Mul> || repeats<Mul / factor(mp_identity<A>{})>;
};

template <class S, class Target>
struct SumToImpl {
  /// The axis of `S` that is summed onto `A`: itself or a tiling of it. `void` if there is none.
  template <class A>
  using From = mp_if_c<has_axis_v<S, A>, A,
                       FrontOr<mp_copy_if_q<Without<AxesOf<S>, AxesOf<Target>>, mp_bind_front<IsTilingOf, A>>>>;
  template <class A>
  using IsFound = mp_bool<!std::is_void_v<From<A>>>;
  using Kept = mp_copy_if<AxesOf<Target>, IsFound>;
  using Gone = Without<AxesOf<S>, mp_transform<From, Kept>>;
  using type =
      FirstError<S, Target, NoneOf<Without<Within<AxesOf<Target>, NamesOf<Target>>, Kept>, errors::AxisNotFound, S>,
                 Unsharded<S, Gone>, Target>;
};

}  // namespace axial::detail

namespace axial::rules {

/// The first of `Shapes...`, joined with the others. `Along` is a `Shape` that only lists axes: one, or one for each.
template <class Along, class... Shapes>
using Join = typename detail::JoinImpl<detail::AxesOf<Along>, Shapes...>::type;

/// `A`, and then the axes that all of `Shapes...` have.
template <class A, class... Shapes>
using Stack =
    detail::FirstError<typename detail::StackImpl<A, Shapes...>::type, detail::HoldsCount<A, sizeof...(Shapes)>,
                       typename detail::StackImpl<A, Shapes...>::type>;

/// `S`, if `Updates` fit what `Ids` would gather from it along `A`. Along a shard that `S` lacks, the other ranks have
/// updates for it too.
template <class S, class A, class Ids, class Updates>
using Scatter = detail::FirstError<Gather<S, A, Ids>, detail::Childless<S, A>, detail::Fits<Updates, Gather<S, A, Ids>>,
                                   detail::Unsharded<Ids, detail::Without<detail::AxesOf<Ids>, detail::AxesOf<S>>>, S>;

/// `Target`, if `S` can come from broadcasting or tiling it.
template <class S, class Target>
using SumTo = typename detail::SumToImpl<S, Target>::type;

}  // namespace axial::rules

// The vocabulary of the rules. A check is `Ok` or names an error, and a rule is `FirstError<checks..., result>`.
// All of them are evaluated, so each must be well formed for any input, errors included.
//
// g++ expands an alias wherever a template names it, even one that is never instantiated. So the aliases that most
// operations name hide their definition in a struct, which takes a third off the time to include the library.
#pragma once

#include <axial/axis/selectors.hpp>
#include <axial/axis/sharded.hpp>
#include <axial/config.hpp>
#include <axial/rules/errors.hpp>

namespace axial {

template <class... Axes>
class Shape;

namespace detail {

struct Ok {};

template <class T>
struct PlainImpl {
  using type = std::remove_cv_t<std::remove_reference_t<T>>;
};

template <class T>
using Plain = typename PlainImpl<T>::type;

template <class Step, class... Later>
struct FirstErrorImpl {
  using type = Step;
};
template <class Step, class Next, class... Later>
struct FirstErrorImpl<Step, Next, Later...>
    : mp_if_c<is_error_v<Step>, FirstErrorImpl<Step>, FirstErrorImpl<Next, Later...>> {};

/// The first of `Steps...` that is an error, or else the last.
template <class... Steps>
using FirstError = typename FirstErrorImpl<Steps...>::type;

template <bool Holds, class Error>
using Require = mp_if_c<Holds, Ok, Error>;

template <class Culprits, template <class...> class Error, class... Context>
struct NoneOfImpl {
  using type = Ok;
};
template <class First, class... Rest, template <class...> class Error, class... Context>
struct NoneOfImpl<mp_list<First, Rest...>, Error, Context...> {
  using type = Error<First, Context...>;
};

/// `Ok` if the list `Culprits` is empty, and else `Error<its first, Context...>`.
template <class Culprits, template <class...> class Error, class... Context>
using NoneOf = typename NoneOfImpl<Culprits, Error, Context...>::type;

/// Specialised for everything that has a shape.
template <class X>
struct ShapeOfImpl {
  using type = mp_if_c<is_error_v<X>, X, errors::NotATensor<X>>;
};
template <class... Axes>
struct ShapeOfImpl<Shape<Axes...>> {
  using type = Shape<Axes...>;
};

}  // namespace detail

/// The `Shape` type of a shape, tensor or view.
template <class X>
using shape_t = typename detail::ShapeOfImpl<detail::Plain<X>>::type;

namespace detail {

/// Specialised for tensors and views.
template <class X>
struct UsableImpl : ShapeOfImpl<X> {};

/// The shape of `X`, if this file can run operations in its space.
template <class X>
using Usable = typename UsableImpl<Plain<X>>::type;

template <class S>
struct AxesOfImpl {
  using type = mp_list<>;
};
template <class... Axes>
struct AxesOfImpl<Shape<Axes...>> {
  using type = mp_list<Axes...>;
};

/// The axes of `X` as a list; none for an error.
template <class X>
using AxesOf = typename AxesOfImpl<shape_t<X>>::type;

template <class Axes>
using ToShape = mp_rename<Axes, Shape>;

/// The elements of `List` that are not in `Other`, and those that are. Either may hold repeats.
template <class List, class Other>
using Without = mp_remove_if_q<List, mp_bind_front<mp_contains, Other>>;
template <class List, class Other>
using Within = mp_copy_if_q<List, mp_bind_front<mp_contains, Other>>;

template <class List>
struct IsRepeatedIn {
  template <class A>
  using fn = mp_bool<(mp_count<List, A>::value > 1)>;
};

template <class List>
using Repeated = mp_eval_if<mp_is_set<List>, mp_list<>, mp_copy_if_q, List, IsRepeatedIn<List>>;

template <class Old, class News>
struct SpliceAt {
  template <class A>
  using fn = mp_if<std::is_same<A, Old>, News, mp_list<A>>;
};

/// `List` with the list `News` in the place of `Old`.
template <class List, class Old, class News>
using Splice = mp_apply<mp_append, mp_transform_q<SpliceAt<Old, News>, List>>;

/// The first element of `List`, or `Otherwise`.
template <class List, class Otherwise = void>
using FrontOr = mp_front<mp_push_back<List, Otherwise>>;

/// The axes that those of `S` stand for.
template <class S>
using NamesOf = mp_transform<Unbroadcast, AxesOf<S>>;

/// Whether `S` is a shape with a sharded axis. The checks of shards ask this first, so that other shapes pay little.
template <class S>
inline constexpr bool has_shards_v = false;
template <class... Axes>
inline constexpr bool has_shards_v<Shape<Axes...>> = (IsSharded<Axes>::value || ...);

template <class S, class Named, template <class...> class Error, bool = has_shards_v<S>>
struct UnshardedImpl {
  using type = Ok;
};
template <class S, class Named, template <class...> class Error>
struct UnshardedImpl<S, Named, Error, true> {
  using Shards = mp_copy_if<AxesOf<S>, IsSharded>;
  using type = NoneOf<Within<Named, mp_append<Shards, Without<mp_transform<WholeOf, Shards>, AxesOf<S>>>>, Error, S>;
};

/// Checks that no axis of the list `Named` is a shard in `S`, or the whole of which `S` has only a shard.
template <class S, class Named, template <class...> class Error = errors::ShardedAxis>
using Unsharded = typename UnshardedImpl<S, Named, Error>::type;

/// Checks that no axis of `S` is a shard, for an `Error` that takes only the axis.
template <class S, template <class...> class Error>
using NoShards = NoneOf<mp_copy_if<AxesOf<S>, IsSharded>, Error>;

template <class S, class Named, bool RefusesShards>
struct AllPresentImpl {
  using type = FirstError<S, NoneOf<Without<Named, AxesOf<S>>, errors::AxisNotFound, S>,
                          NoneOf<Repeated<Named>, errors::AxisNamedTwice, S>>;
};

template <class S, class Named>
struct AllPresentImpl<S, Named, true> {
  using type = FirstError<Unsharded<S, Named>, typename AllPresentImpl<S, Named, false>::type>;
};

/// Checks that `S` is no error and has all of each axis of the list `Named`, and that none is named twice.
template <class S, class Named>
using AllPresent = typename AllPresentImpl<S, Named, has_shards_v<S>>::type;

template <class S, class A>
using Present = AllPresent<S, mp_list<A>>;

/// The same two for an operation that is right on a rank's part of these axes, as one that only reorders them is.
template <class S, class Named>
using AllFound = typename AllPresentImpl<S, Named, false>::type;

template <class S, class A>
using Found = AllFound<S, mp_list<A>>;

template <class Axes>
using DistinctAxes =
    FirstError<NoneOf<mp_remove_if<Axes, IsAxis>, errors::NotAnAxis>,
               NoneOf<Repeated<mp_transform<Unbroadcast, Axes>>, errors::DuplicateAxis, ToShape<Axes>>>;

template <class Axes, bool = has_shards_v<ToShape<Axes>>>
struct MakeShapeImpl {
  using type = FirstError<DistinctAxes<Axes>,
                          Require<mp_size<Axes>::value <= max_rank, errors::TooManyAxes<ToShape<Axes>>>, ToShape<Axes>>;
};

template <class Axes>
struct MakeShapeImpl<Axes, true> {
  using S = typename MakeShapeImpl<Axes, false>::type;
  using type = FirstError<S, NoneOf<mp_copy_if<Axes, HasInnerShard>, errors::InnerShard, S>,
                          NoneOf<Repeated<RanksOf<Axes>>, errors::ShardedTwice, S>, S>;
};

/// The shape with the list `Axes`, if a tensor can have it.
template <class Axes>
using MakeShape = typename MakeShapeImpl<Axes>::type;

template <class Axes, class Parent>
struct IsChildOf {
  template <class A>
  using fn = mp_contains<ParentsIn<Axes, A>, Parent>;
};

/// The ragged axes of `S` whose lengths vary over `Parent`.
template <class S, class Parent>
using ChildrenOf = mp_copy_if_q<AxesOf<S>, IsChildOf<AxesOf<S>, Parent>>;

template <class S, class Parent, class Children>
using NoChildren = Require<mp_empty<Children>::value, errors::ParentOfRagged<Parent, FrontOr<Children>, S>>;

template <class S, class A>
struct ChildlessImpl {
  using type = NoChildren<S, A, ChildrenOf<S, A>>;
};

/// Checks that no lengths in `S` vary over `A`.
template <class S, class A>
using Childless = typename ChildlessImpl<S, A>::type;

template <class S, class Kept, bool = has_shards_v<S>>
struct KeepsShardedParentsImpl {
  using type = Ok;
};
template <class S, class Kept>
struct KeepsShardedParentsImpl<S, Kept, true> {
  using Parents = mp_flatten<mp_transform_q<mp_bind_front<ParentsIn, AxesOf<S>>, Within<AxesOf<S>, Kept>>>;
  using type = Unsharded<S, Without<Parents, Kept>>;
};

/// Checks that the axes of `S` in the list `Kept` lose no sharded parent. They would get this rank's longest length.
template <class S, class Kept>
using KeepsShardedParents = typename KeepsShardedParentsImpl<S, Kept>::type;

/// Checks that `To`, which takes the place of `From`, is split over the same ranks.
template <class From, class To>
using SplitAlike = Require<std::is_same_v<RanksOf<From>, RanksOf<To>>, errors::ShardRenamed<From, To>>;

template <class S, class A>
using NotPacked = Require<!IsPacked<A>::value, errors::PackedAxis<A, S>>;

template <class S, class Role>
struct WithRoleImpl {
  using All = mp_copy_if_q<AxesOf<S>, HasRole<Role>>;
  using Unprimed = mp_remove_if<All, IsPrime>;
  using Best = mp_if<mp_empty<Unprimed>, All, Unprimed>;
  using type = FirstError<S, Require<mp_size<Best>::value <= 1, errors::AmbiguousRole<Role, S>>,
                          FrontOr<Best, errors::NoAxisWithRole<Role, S>>>;
};

/// The one axis of `S` with `Role`, an unprimed one if there is any.
template <class S, class Role>
using WithRole = typename WithRoleImpl<S, Role>::type;

/// An axis, or the error that stands in its place, made safe to ask about.
template <class A>
using AxisOrVoid = mp_if_c<is_error_v<A>, void, A>;

}  // namespace detail

template <class X>
inline constexpr int rank_v = static_cast<int>(detail::mp_size<detail::AxesOf<X>>::value);

template <class X, class A>
inline constexpr bool has_axis_v = detail::mp_contains<detail::AxesOf<X>, A>::value;

/// The position of `A` in `X`. An axis that `X` lacks does not compile.
template <class X, class A>
inline constexpr int axis_position_v = static_cast<int>(detail::mp_find<detail::AxesOf<X>, A>::value +
                                                        0 * sizeof(detail::Found<shape_t<X>, A>));

}  // namespace axial

// Chooses the error to report. A rule says what is broken; the types at hand often tell why, and so which advice is
// right. Nothing here is evaluated for a rule that holds.
#pragma once

#include <axial/axis/index.hpp>
#include <axial/rules/broadcast.hpp>

namespace axial::detail {

/// Specialised for the errors that have a likelier cause. `Xs...` are the operands.
template <class Error, class... Xs>
struct DiagnosisImpl {
  using type = Error;
};

template <class Error, class... Xs>
using Diagnosis = typename DiagnosisImpl<Error, Xs...>::type;

/// Whether the sizes of two or more of `Axes...` multiply to `size`.
template <class... Axes>
constexpr bool has_factors(mp_list<Axes...> /*axes*/, std::int64_t size) {
  constexpr std::int64_t sizes[] = {static_size_v<Axes>..., 0};
  constexpr int count = int{sizeof...(Axes)} < max_rank ? int{sizeof...(Axes)} : max_rank;
  for (int chosen = 1; chosen < 1 << count; ++chosen) {
    std::int64_t product = 1;
    for (int i = 0; i < count && product <= size; ++i) {
      if ((chosen >> i & 1) != 0) product *= sizes[i] > 1 ? sizes[i] : 0;
    }
    if (size > 1 && product == size && (chosen & (chosen - 1)) != 0) return true;
  }
  return false;
}

/// The parts of a `Merged` or `Packed` axis; none for any other.
template <class A>
using PartsOf = mp_rename<mp_if_c<mp_similar<A, Merged<>>::value || IsPacked<A>::value, A, mp_list<>>, mp_list>;

/// Whether a `Whole` is likely to be made of axes in the list `Axes`, or of one that was merged under another name.
template <class Axes>
struct HasPartsIn {
  template <class Whole>
  using fn = mp_bool<detail::has_factors(mp_flatten<mp_transform<PartsOf, Axes>>{}, static_size_v<Whole>) ||
                     detail::has_factors(Axes{}, static_size_v<Whole>) ||
                     (mp_similar<Whole, Merged<>>::value && mp_empty<Without<PartsOf<Whole>, Axes>>::value)>;
};

template <class Joined, class Apart, class Otherwise>
struct IfNotMergedImpl {
  using type = FirstError<
      NoneOf<mp_copy_if_q<Lacking<Joined, Apart>, HasPartsIn<Lacking<Apart, Joined>>>, errors::NotMerged, Apart>,
      Otherwise>;
};

/// `NotMerged`, if the shape `Joined` has an axis for which `Apart` has the parts. Else `Otherwise`.
template <class Joined, class Apart, class Otherwise>
using IfNotMerged = typename IfNotMergedImpl<Joined, Apart, Otherwise>::type;

/// Whether `X` is a tensor or view of ids into `A`, with another shape than `S`.
template <class X, class A, class S>
inline constexpr bool points_into_v = false;
template <template <class...> class Holder, class T, class Space, class... Axes, class A, class S>
inline constexpr bool points_into_v<Holder<T, Space, Axes...>, A, S> =
    std::is_same_v<const T, const Index<A>> && !std::is_same_v<Shape<Axes...>, S>;

template <class A, class S, class... Xs>
struct DiagnosisImpl<errors::AxisNotFound<A, S>, Xs...> {
  using type =
      FirstError<Unmixed<Shape<A>, S>, Require<!(points_into_v<Xs, A, S> || ...), errors::IdsOfAnotherAxis<A, S>>,
                 Require<!mp_contains<mp_flatten<mp_transform<PartsOf, AxesOf<S>>>, A>::value, errors::NotSplit<A, S>>,
                 IfNotMerged<Shape<A>, S, errors::AxisNotFound<A, S>>>;
};

template <class A, class S, class Other, class... Xs>
struct DiagnosisImpl<errors::CannotBroadcast<A, S, Other>, Xs...> {
  using type =
      FirstError<Unmixed<S, Other>, IfNotMerged<S, Other, IfNotMerged<Other, S, errors::CannotBroadcast<A, S, Other>>>>;
};

template <class A, class S, class Target, class... Xs>
struct DiagnosisImpl<errors::NotInTarget<A, S, Target>, Xs...> {
  using type = FirstError<Unmixed<S, Target>, IfNotMerged<Target, S, errors::NotInTarget<A, S, Target>>>;
};

template <class A, class Left, class Right, class... Xs>
struct DiagnosisImpl<errors::AxesDiffer<A, Left, Right>, Xs...> {
  using type = FirstError<Unmixed<Left, Right>,
                          IfNotMerged<Left, Right, IfNotMerged<Right, Left, errors::AxesDiffer<A, Left, Right>>>>;
};

template <class Count, class X, class... Xs>
struct DiagnosisImpl<errors::WrongCount<Shape<>, Count>, X, Xs...> {
  using type = errors::NoAxisNamed<shape_t<X>>;
};

/// What an operation on the `Depth` of heads reports for `Error`. Naming the whole axis would compile, as one head.
template <class Error, class Depth>
struct HeadDiagnosis {
  using type = Error;
};
template <class Depth, class... Axes>
struct HeadDiagnosis<errors::AxisNotFound<Depth, Shape<Axes...>>, Depth> {
  static constexpr int depth = static_size_v<Depth> > 0 ? static_size_v<Depth> : 1;
  static constexpr bool may_be_part =
      is_static_v<Depth> && ((static_size_v<Axes> > depth && static_size_v<Axes> % depth == 0) || ...);
  using type =
      mp_if_c<may_be_part, errors::NotSplit<Depth, Shape<Axes...>>, errors::AxisNotFound<Depth, Shape<Axes...>>>;
};

/// What `*` reports for `Error`. Operands that share an axis, other than one of the batch, were meant for `dot`.
template <class Error>
struct ProductDiagnosis {
  using type = Error;
};
template <class A, class Right, class Left>
struct ProductDiagnosis<errors::CannotBroadcast<A, Right, Left>> {
  using Error = Diagnosis<errors::CannotBroadcast<A, Right, Left>>;
  using Shared = mp_remove_if_q<Within<AxesOf<Left>, AxesOf<Right>>, HasRole<BatchRole>>;
  using Likeliest = mp_append<mp_copy_if<Shared, IsStatic>, Shared>;
  using type = FirstError<Require<std::is_same_v<Error, errors::CannotBroadcast<A, Right, Left>>, Error>,
                          NoneOf<Likeliest, errors::LikelyProduct, Left, Right>, Error>;
};

}  // namespace axial::detail

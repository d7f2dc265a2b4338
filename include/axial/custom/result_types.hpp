// The types with which a template states its result.
#pragma once

#include <axial/custom/require.hpp>

namespace axial {
namespace detail {

/// The list of the axis that `Error` misses, if any.
template <class Error>
struct MissedBy {
  using type = mp_list<>;
};
template <class A, class S>
struct MissedBy<errors::MissingAxis<A, S>> {
  using type = mp_list<A>;
};

/// An `Invalid` that raises `Error` when an object of it is first needed. A signature is read for every candidate of a
/// call, so merely naming a result type must not stop the build.
template <class Error>
struct NoResult : Invalid {
  static_assert(sizeof(Diagnosis<Error>) > 0);
  static_assert(sizeof(Reported<typename MissedBy<Error>::type>) > 0);

  NoResult() = default;
  template <class X>
  NoResult(const X& /*x*/) {}
};

template <class Error>
inline constexpr bool is_operand_v<NoResult<Error>> = true;
template <class Error>
inline constexpr bool is_sketched_v<NoResult<Error>> = true;
template <class Error>
struct ShapeOfImpl<NoResult<Error>> : ShapeOfImpl<Invalid> {};
template <class Error>
struct Relayout<NoResult<Error>> : Relayout<Invalid> {};

/// What is like the plain type `X`, with the shape `Rule`.
template <class X, class Rule, bool = is_error_v<Rule>>
struct ResultLike {
  using type = mp_if_c<is_shape_v<X>, Rule, TensorLike<X, Rule>>;
};
template <class X, class Rule>
struct ResultLike<X, Rule, true> {
  using type = mp_if_c<is_sketched_v<X> || is_error_v<X>, Invalid, NoResult<typename ForCaller<Rule>::type>>;
};

}  // namespace detail

template <class Error>
inline constexpr bool is_error_v<detail::NoResult<Error>> = true;

/// The tensor with the elements, space and axes of `X`, but with `To` in the place of `From`. For a shape it is a
/// shape.
template <class X, class From, class To>
using Replaced =
    typename detail::ResultLike<detail::Plain<X>, detail::Substituted<detail::OwnShape<X>, From, To>>::type;

/// The same without `Axes...`, which may be selectors.
template <class X, class... Axes>
using Reduced = typename detail::ResultLike<detail::Plain<X>, detail::Dropped<detail::OwnShape<X>, Axes...>>::type;

}  // namespace axial

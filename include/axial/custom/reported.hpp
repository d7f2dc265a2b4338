// Once a caller has been told that an argument lacks an axis, the function's body must not say so again for each
// operation that names it. So the axis is marked, and the errors about a marked axis are not raised.
//
// The mark is a friend function that gains its definition. Only a build that has failed already sets one, and only an
// error asks for one, so no program that compiles depends on the order of instantiation.
#pragma once

#include <axial/rules/signature.hpp>

namespace axial::detail {

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wnon-template-friend"
#endif
#ifdef __NVCC__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1301
#endif
template <class A>
struct AxisMark {
  friend constexpr auto is_set(AxisMark);
};
#ifdef __NVCC__
#pragma nv_diagnostic pop
#endif
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif

template <class A>
struct SetMark {
  friend constexpr auto is_set(AxisMark<A> /*mark*/) { return true; }
};

/// Taking its size marks the axes of the list `Axes`.
template <class Axes>
struct Reported;
template <class... Axes>
struct Reported<mp_list<Axes...>> : SetMark<Axes>... {};

/// A compiler remembers the answer for each `Asker`, so that is the error that asks.
template <class A, class Asker, class = bool>
struct WasReported : std::false_type {};
template <class A, class Asker>
struct WasReported<A, Asker, decltype(is_set(AxisMark<A>{}))> : std::true_type {};

template <class Axes, class Asker>
struct AnyReported;
template <class... Axes, class Asker>
struct AnyReported<mp_list<Axes...>, Asker> : mp_any<WasReported<Axes, Asker>...> {};

// These are the conditions of `AxisNotFound` and its diagnoses, of `ShardedAxis`, of `NotInTarget`, and of
// `CannotBroadcast`.
template <class S, class A>
struct has_axis<S, A> : WasReported<A, has_axis<S, A>> {};
template <class S, class A>
struct is_whole<S, A> : WasReported<A, is_whole<S, A>> {};
template <class S, class Target, class A>
struct fits<S, Target, A> : AnyReported<Lacking<S, Target>, fits<S, Target, A>> {};
template <class Left, class Right, class A>
struct broadcast<Left, Right, A>
    : AnyReported<mp_append<Lacking<Left, Right>, Lacking<Right, Left>>, broadcast<Left, Right, A>> {};

}  // namespace axial::detail

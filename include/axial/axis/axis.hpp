// What an axis is: an empty struct with one base that gives its kind, and perhaps one that gives its role.
#pragma once

#include <boost/mp11/algorithm.hpp>
#include <boost/mp11/bind.hpp>
#include <boost/mp11/set.hpp>
#include <type_traits>
#include <utility>

namespace axial {

/// Base of an axis whose size is known at compile time.
template <int N>
struct Static {};

/// Base of an axis with one run-time size.
struct Dynamic {};

/// Base of an axis with a padded size, and one length for each entry of `Parents...`.
template <class... Parents>
struct Ragged {};

struct BatchRole {};
struct TimeRole {};
struct FeatureRole {};
struct BeamRole {};

struct Batch : Dynamic, BatchRole {};
struct Time : Ragged<Batch>, TimeRole {};
struct Beam : Dynamic, BeamRole {};
template <int N>
struct Feature : Static<N>, FeatureRole {};

namespace detail {

using namespace boost::mp11;

struct NoKind {};
struct NoRole {};

template <int N>
Static<N> kind_of(const Static<N>*);
Dynamic kind_of(const Dynamic*);
template <class... Parents>
Ragged<Parents...> kind_of(const Ragged<Parents...>*);
NoKind kind_of(...);

BatchRole role_of(const BatchRole*);
TimeRole role_of(const TimeRole*);
FeatureRole role_of(const FeatureRole*);
BeamRole role_of(const BeamRole*);
NoRole role_of(...);

// Every trait here answers for any type, so that a rule can report a type that is no axis. That includes a type with a
// private base, two kinds or two roles, for which these calls are ill formed.
template <class A, class = void>
struct Bases {
  using Kind = NoKind;
  using Role = NoRole;
};
template <class A>
struct Bases<
    A*, std::void_t<decltype(detail::kind_of(std::declval<A*>())), decltype(detail::role_of(std::declval<A*>()))>> {
  using Kind = decltype(detail::kind_of(std::declval<A*>()));
  using Role = decltype(detail::role_of(std::declval<A*>()));
};

template <class A>
using KindOf = typename Bases<std::add_pointer_t<A>>::Kind;
template <class A>
using RoleOf = typename Bases<std::add_pointer_t<A>>::Role;

template <class Kind>
inline constexpr int kind_size = -1;
template <int N>
inline constexpr int kind_size<Static<N>> = N;

template <class A>
using IsStatic = mp_bool<(kind_size<KindOf<A>> >= 0)>;
template <class A>
using IsRagged = mp_similar<KindOf<A>, Ragged<>>;
template <class A>
using IsAxis = mp_bool<IsStatic<A>::value || IsRagged<A>::value || std::is_same_v<KindOf<A>, Dynamic>>;

/// The parents that `A` was declared with.
template <class A>
using DeclaredParents = mp_rename<mp_if<IsRagged<A>, KindOf<A>, Ragged<>>, mp_list>;

}  // namespace detail

template <class A>
inline constexpr bool is_axis_v = detail::IsAxis<A>::value;
template <class A>
inline constexpr bool is_static_v = detail::IsStatic<A>::value;
template <class A>
inline constexpr bool is_ragged_v = detail::IsRagged<A>::value;
template <class A, class Role>
inline constexpr bool has_role_v = std::is_same_v<detail::RoleOf<A>, Role>;

/// The size of a static axis, and -1 for any other.
template <class A>
inline constexpr int static_size_v = detail::kind_size<detail::KindOf<A>>;

}  // namespace axial

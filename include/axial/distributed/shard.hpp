// The axes of which each rank has a part.
#pragma once

#include <axial/axis/sharded.hpp>

namespace axial::detail {

/// The size of a part depends on the number of ranks, so it is never static.
template <class A>
using KindOfPart = mp_if<IsRagged<A>, KindOf<A>, Dynamic>;

}  // namespace axial::detail

namespace axial::dist {

/// This rank's part of `A`. The parts of the ranks along the mesh axis `Ranks`, one after another, make the whole, and
/// may have any sizes. It stands in for `A` as the parent of ragged axes.
template <class A, class Ranks>
struct Shard : detail::KindOfPart<A>, detail::RoleOf<A>, detail::SplitOver<Ranks> {};

/// A part of `A` that counts as an axis like any other. `local<A>(x)` makes one of a shard.
template <class A>
struct Local : detail::KindOfPart<A>, detail::RoleOf<A> {};

}  // namespace axial::dist

namespace axial::detail {

template <class A, class Ranks>
struct WholeOfImpl<dist::Shard<A, Ranks>> : WholeOfImpl<A> {};

template <class A, class Ranks, class Parent>
struct ActsAsParent<dist::Shard<A, Ranks>, Parent>
    : mp_or<std::is_same<dist::Shard<A, Ranks>, Parent>, ActsAsParent<A, Parent>> {};
template <class A, class Parent>
struct ActsAsParent<dist::Local<A>, Parent> : mp_or<std::is_same<dist::Local<A>, Parent>, ActsAsParent<A, Parent>> {};

}  // namespace axial::detail

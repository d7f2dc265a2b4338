// What the rules know of shards. `Shard` itself is in distributed/, so that its name reaches only those who ask for it.
#pragma once

#include <axial/axis/derived.hpp>

namespace axial::detail {

/// A base of each axis of which the ranks along the mesh axis `Ranks` hold a part.
template <class Ranks>
struct SplitOver {};

template <class Ranks>
mp_list<Ranks> ranks_of(const SplitOver<Ranks>*);
mp_list<> ranks_of(...);

template <class A, class = void>
struct RanksOfImpl {
  using type = mp_list<>;
};
template <class A>
struct RanksOfImpl<A*, std::void_t<decltype(detail::ranks_of(std::declval<A*>()))>> {
  using type = decltype(detail::ranks_of(std::declval<A*>()));
};

template <class A>
struct Sharding : RanksOfImpl<std::add_pointer_t<A>> {};
template <class... Parts>
struct Sharding<mp_list<Parts...>> {
  using type = mp_append<mp_list<>, typename Sharding<Parts>::type...>;
};
template <class A>
struct Sharding<Prime<A>> : Sharding<A> {};
template <class... Parts>
struct Sharding<Merged<Parts...>> : Sharding<mp_list<Parts...>> {};
template <class Outer, class Inner>
struct Sharding<Packed<Outer, Inner>> : Sharding<mp_list<Outer, Inner>> {};

/// The mesh axes over which the axis `A`, or those in the list `A`, are split.
template <class A>
using RanksOf = typename Sharding<A>::type;

/// Whether this rank has only a part of `A`.
template <class A>
using IsSharded = mp_bool<!mp_empty<RanksOf<A>>::value>;

}  // namespace axial::detail

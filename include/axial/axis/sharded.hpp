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

/// Specialised for `Shard`.
template <class A>
struct WholeOfImpl {
  using type = A;
};

/// The axis of which `A` is a rank's part, or else `A`.
template <class A>
using WholeOf = typename WholeOfImpl<A>::type;

template <template <class...> class Derived, class... Parts>
struct WholeOfImpl<Derived<Parts...>> {
  using type = Derived<WholeOf<Parts>...>;
};

/// Whether `A` has a shard among its parts that is not the outermost. A rank's entries then lie between those of
/// others.
template <class A>
struct HasInnerShard : mp_false {};
template <class A>
struct HasInnerShard<Prime<A>> : HasInnerShard<A> {};
template <class First, class... Rest>
struct HasInnerShard<Merged<First, Rest...>> : mp_any<HasInnerShard<First>, IsSharded<Rest>...> {};
template <class Outer, class Inner>
struct HasInnerShard<Packed<Outer, Inner>> : HasInnerShard<Merged<Outer, Inner>> {};

}  // namespace axial::detail

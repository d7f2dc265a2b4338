// The shape rules of the dist:: forms. Each is an ordinary rule, for which the shards that it consumes count as whole.
#pragma once

#include <axial/distributed/mesh.hpp>
#include <axial/rules/contract.hpp>

namespace axial::detail::ranks {

template <class A>
struct IsPartOf {
  template <class Other>
  using fn = std::is_same<WholeOf<Other>, A>;
};

/// The axis of `X` that a caller means by `A`: its shard of `A`, or else `A` itself.
template <class X, class A>
using Own = FrontOr<mp_copy_if_q<mp_copy_if<AxesOf<X>, IsSharded>, IsPartOf<A>>, A>;

template <class A>
using IsPlainShard = mp_similar<A, dist::Shard<void, void>>;

template <class Named>
struct FreeIn {
  template <class A>
  using fn = mp_if_c<mp_contains<Named, A>::value && IsSharded<A>::value, dist::Local<A>, A>;
};

/// The list `Axes`, in which the shards among the list `Named` are ordinary axes.
template <class Axes, class Named>
using Freed = mp_transform_q<FreeIn<Named>, Axes>;

/// The same for the shape `S`, which may be an error.
template <class S, class Named>
using FreedShape = FirstError<S, ToShape<Freed<AxesOf<S>, Named>>>;

/// Checks that `S` has the very axes in the list `Named`, which may be shards.
template <class S, class Named>
using AllIn = NoneOf<Without<Named, AxesOf<S>>, errors::AxisNotFound, S>;

/// Checks that the mesh has the axes over which those in the list `Named` are split.
template <class MeshAxes, class Named>
using InMesh = NoneOf<Without<RanksOf<Named>, MeshAxes>, errors::NotInMesh, ToShape<MeshAxes>>;

template <class Ranks>
struct IsSplitOver {
  template <class A>
  using fn = mp_contains<RanksOf<A>, Ranks>;
};

/// Checks that no axis of `S` is split over `Ranks`.
template <class S, class Ranks>
using WholeAlong = NoneOf<mp_copy_if_q<AxesOf<S>, IsSplitOver<Ranks>>, errors::AlreadyAShard, S>;

template <class Axes, class Parents>
struct VariesOver {
  template <class A>
  using fn = mp_bool<!mp_empty<Within<ParentsIn<Axes, A>, Parents>>::value>;
};

/// What a form that consumes `Named...` makes of the list `Axes`.
template <class MeshAxes, class Axes, class... Named>
struct Consuming {
  using Gone = Selected<Axes, Own<ToShape<Axes>, Named>...>;
  using Shards = mp_copy_if<Within<Gone, Axes>, IsSharded>;
  /// The mesh axes along which the partial results are combined.
  using Over = mp_unique<RanksOf<Shards>>;
  using Result = ToShape<Without<Axes, Gone>>;
  /// The axes of the result that have the longest of this rank's lengths.
  using Loose = mp_copy_if_q<AxesOf<Result>, VariesOver<Axes, Shards>>;

  template <class S>
  using Has = AllPresent<FreedShape<S, Shards>, Freed<Gone, Shards>>;
  using Check =
      FirstError<Require<(sizeof...(Named) > 0), errors::NoAxisNamed<ToShape<Axes>>>, InMesh<MeshAxes, Shards>>;
};

/// The rule of `shard<A, Named>`, for a tensor with the shape `S`.
template <class MeshAxes, class S, class A, class Named>
struct Splitting {
  using Ranks = MeshAxis<MeshAxes, Named>;
  using Part = dist::Shard<A, AxisOrVoid<Ranks>>;
  using type =
      FirstError<S, Ranks, Require<!IsSharded<Own<S, A>>::value, errors::AlreadyAShard<Own<S, A>, S>>, Present<S, A>,
                 NotPacked<S, A>, WholeAlong<S, AxisOrVoid<Ranks>>, ToShape<mp_replace<AxesOf<S>, A, Part>>>;
};

/// Checks that `S` has a shard of `A` that is not merged or packed.
template <class S, class A, class Part = Own<S, A>>
using HasShard = FirstError<S, mp_if_c<has_axis_v<S, Part>, Ok, Present<S, A>>,
                            Require<IsPlainShard<Part>::value, errors::NotAShard<Part, S>>>;

}  // namespace axial::detail::ranks

// The forms that need to know where along its axis a part lies. They ask the other ranks, so all call them.
#pragma once

#include <axial/backend/random.hpp>
#include <axial/distributed/reduce.hpp>
#include <axial/ops/index/gather.hpp>
#include <axial/ops/math/dropout.hpp>
#include <numeric>

namespace axial {
namespace detail::ranks {

/// Where this rank's part of an axis lies, and the whole axis with the parents of its lengths.
template <class S>
struct Placed {
  dist::Part part;
  S whole;
};

/// For the axis `A` of `shape`, which may be whole.
template <class A, class Mesh, class S>
auto placed(const char* operation, [[maybe_unused]] const Mesh& mesh, const S& shape) {
  using Axes = mp_push_back<ParentsIn<AxesOf<S>, A>, A>;
  using Wholes = ToShape<mp_replace<Axes, A, WholeOf<A>>>;
  constexpr int axis = mp_size<Axes>::value - 1;
  const auto own = detail::derive<ToShape<Axes>>(operation, shape);
  Placed<Wholes> found{{0, detail::extent<A>(own)}, Wholes{Unset{}}};
  if constexpr (IsSharded<A>::value) {
    if (const Line& line = MeshAccess::line<mp_front<RanksOf<A>>>(mesh); line.size > 1) {
      Call call;
      call.operation = operation;
      call.dims = detail::dims(own);
      call.axis = axis;
      call.loose = bit(axis);
      const Census census(line, call);
      const Words sizes = census.sizes(axis);
      const std::int64_t begin = std::accumulate(sizes.begin(), sizes.begin() + line.rank(), std::int64_t{0});
      found.part = {begin, begin + found.part.size()};
      census.write_whole(detail::writer(operation, found.whole), axis);
      return found;
    }
  }
  found.whole = ranks::renamed_shape<Wholes>(operation, own, axis);
  return found;
}

/// Checks that `X` has `A` or a shard of it, and that the mesh has the axis of that.
template <class MeshAxes, class X, class A, class Plan = Consuming<MeshAxes, AxesOf<X>, A>>
using Locates = FirstError<shape_t<X>, Require<is_axis_v<A>, errors::NotAnAxis<A>>,
                           typename Plan::template Has<shape_t<X>>, typename Plan::Check>;

/// The positions of a `part`, along its axis `A`.
template <class A, class Space>
Tensor<Index<WholeOf<A>>, Space, A> positions_of(const char* operation, const Shape<A>& line, dist::Part part) {
  auto out = detail::uninitialized<Index<WholeOf<A>>, Host>(operation, line);
  for (std::int64_t i = 0; i < part.size(); ++i) out.data()[i].value = part.begin + i;
  return detail::send<Space>(std::move(out));
}

/// `argmax` or `argmin`, which `Kind` says by `max` or `min`.
template <class Plan, kernels::Reduction Kind, class Mesh, class X>
auto position_of_extreme(const char* operation, const Mesh& mesh, const X& x) {
  using A = mp_front<typename Plan::Gone>;
  using Id = Index<WholeOf<A>>;
  if (ranks::has_all<Plan, X>(mesh)) {
    constexpr auto kind = Kind == kernels::Reduction::max ? kernels::Reduction::argmax : kernels::Reduction::argmin;
    return detail::reduced<typename Plan::Result, Id, kind>(operation, x);
  }
  const auto [part, whole] = ranks::placed<A>(operation, mesh, x.shape());
  check_no_empty_line(operation, detail::dims(whole));
  const auto best = ranks::cropped(operation, ranks::constant_extreme<Plan, Kind>(operation, mesh, x), x);
  const auto positions =
      ranks::positions_of<A, space_t<X>>(operation, detail::derive<Shape<A>>(operation, x.shape()), part);
  const auto value = axial::lazy(x);
  // The extreme of a line with a NaN is NaN, which equals nothing.
  const auto candidates = axial::eval(axial::where(value == best || value != x, positions, ranks::worst<Id>(false)));
  return ranks::constant_extreme<Plan, kernels::Reduction::min>(operation, mesh, candidates);
}

/// `ids` as ids into `A`, without a copy.
template <class A, class Ids>
ViewOf<const Index<A>, space_t<Ids>, shape_t<Ids>> ids_into(const Ids& ids) {
  return Access::make<ViewOf<const Index<A>, space_t<Ids>, shape_t<Ids>>>(
      ids.shape(), detail::strides_of(ids), Access::storage(ids), reinterpret_cast<const Index<A>*>(ids.data()));
}

/// What `ids` name along the sharded axis `A` of a table with that `shape`. `look_up(own)` takes ids into this rank's
/// part, and gives a tensor with the shape `S`. `lacking()` gives that shape if the part is empty.
template <class A, class Mesh, class Table, class Ids, class LookUp, class Lacking>
auto looked_up_anywhere(const char* operation, const Mesh& mesh, const Table& shape, const Ids& ids,
                        const LookUp& look_up, const Lacking& lacking) {
  using Space = space_t<Ids>;
  const Line& line = MeshAccess::line<mp_front<RanksOf<A>>>(mesh);
  // A picture shows the lookup and the sum, and not the masks.
  if constexpr (is_traced_v<Ids>)
    return ranks::summed(operation, line, look_up(ranks::ids_into<A>(ids), Trust::checked));
  if (line.size == 1) return look_up(ranks::ids_into<A>(ids), Trust::checked);
  const auto [part, whole] = ranks::placed<A>(operation, mesh, shape);
  // A lookup in a table of the whole size, which takes no memory, throws for a bad id on each rank.
  const auto blank = detail::repeated(detail::filled<bool, Space>(operation, Shape<>{}, false), whole);
  detail::gathered<ToShape<Union<mp_remove<AxesOf<decltype(whole)>, WholeOf<A>>, AxesOf<Ids>>>>(operation, blank, ids);

  using Found = decltype(look_up(ranks::ids_into<A>(ids), Trust::checked));
  using T = element_t<Found>;
  auto own = detail::uninitialized<T, Space>(operation, lacking());
  detail::fill_all(operation, own, T{});
  if (part.size() > 0) {
    const auto place = axial::cast<std::int64_t>(axial::lazy(ids)) - part.begin;
    const auto is_own = axial::eval(place >= 0 && place < part.size());
    const auto near = axial::eval(axial::cast<Index<A>>(axial::where(axial::lazy(is_own), place, 0)));
    own = Found(axial::eval(axial::where(axial::lazy(detail::repeated(is_own, own.shape())),
                                         look_up(ranks::ids_into<A>(near), Trust::trusted), own)));
  }
  return ranks::summed(operation, line, std::move(own));
}

/// The rule of `gather`.
template <class MeshAxes, class X, class Ids, class Id = element_t<Ids>, class A = Own<X, IndexedAxis<Id>>>
using Gathering = FirstError<
    Dense<X>, Dense<Ids>, SameSpace<X, Ids>, Require<is_index_v<Id>, errors::NotAnIndex<Id>>,
    Locates<MeshAxes, X, IndexedAxis<Id>>, mp_if<IsSharded<A>, Childless<shape_t<X>, A>, Ok>,
    WholeAlong<shape_t<Ids>, FrontOr<RanksOf<A>>>,
    rules::Gather<FreedShape<shape_t<X>, mp_list<A>>, mp_front<Freed<mp_list<A>, mp_list<A>>>, shape_t<Ids>>>;

template <class S, class Mesh, class X, class Ids>
TensorLike<X, S> gathered_anywhere(const char* operation, [[maybe_unused]] const Mesh& mesh, const X& x,
                                   const Ids& ids) {
  using A = Own<X, IndexedAxis<element_t<Ids>>>;
  if constexpr (IsSharded<A>::value) {
    return ranks::looked_up_anywhere<A>(
        operation, mesh, x.shape(), ids,
        [&](const auto& own, Trust trust) { return detail::gathered<S>(operation, x, own, trust); },
        [&] { return detail::gathered_shape<S>(operation, x, ranks::ids_into<A>(ids)); });
  } else {
    return detail::gathered<S>(operation, x, ids);
  }
}

/// The call of the ordinary `dropout` on the whole, for the entries of this rank's `shape`.
template <class Mesh, class... Axes>
kernels::DrawMask own_mask_call([[maybe_unused]] const Mesh& mesh, const Shape<Axes...>& shape, double rate,
                                std::uint64_t seed) {
  const Extents<mp_list<WholeOf<Axes>...>> names{};
  kernels::DrawMask call = detail::mask_call(detail::dims(names), rate, seed);
  const std::int64_t begins[] = {ranks::placed<Axes>("dist::dropout", mesh, shape).part.begin..., 0};
  for (int axis = 0; axis < call.rank; ++axis) {
    call.sizes[axis] = detail::dims(shape).size(axis);
    call.axis_seeds[axis] += static_cast<std::uint64_t>(begins[axis]) * kernels::state_step;
  }
  return call;
}

}  // namespace detail::ranks

namespace dist {

/// The size of the whole of `A`, for a tensor or a shape. `axial::size` of its shard gives that of this rank's part.
template <class A, class... Rs, class X, detail::if_shaped<X> = 0>
auto size([[maybe_unused]] const Mesh<Rs...>& mesh, [[maybe_unused]] const X& x) {
  using Rule = detail::ranks::Locates<detail::mp_list<Rs...>, X, A>;
  if constexpr (is_error_v<Rule>) {
    return std::int64_t{sizeof(detail::Diagnosis<Rule>)};
  } else {
    using Held = detail::ranks::Own<X, A>;
    return detail::extent<detail::WholeOf<Held>>(
        detail::ranks::placed<Held>("dist::size", mesh, detail::shape_of(x)).whole);
  }
}

/// Each element's position along the whole of `A`, as an `Index<A>`.
template <class A, class Space = void, class... Rs, class X, detail::if_shaped<X> = 0>
auto iota(const Mesh<Rs...>& mesh, const X& x) {
  using In = detail::mp_if<std::is_void<Space>, space_t<X>, Space>;
  using Rule = detail::FirstError<detail::ranks::Locates<detail::mp_list<Rs...>, X, A>, detail::Storable<Index<A>, In>>;
  const char* const operation = "dist::iota";
  const detail::ranks::Form<Tensor<float, In>> form(operation, mesh);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, In>), operation, x);
  } else {
    using Held = detail::ranks::Own<X, A>;
    const auto& shape = detail::shape_of(x);
    const auto line = detail::ranks::positions_of<Held, In>(operation, detail::derive<Shape<Held>>(operation, shape),
                                                            detail::ranks::placed<Held>(operation, mesh, shape).part);
    return detail::TensorLike<decltype(line), shape_t<X>>(detail::repeated(line, shape));
  }
}

/// The position along the whole of `A` of the first largest entry, or of the first NaN.
template <class A, class... Rs, class X, detail::if_operand<X> = 0>
auto argmax(const Mesh<Rs...>& mesh, const X& x) {
  using Plan = detail::ranks::Reducing<detail::mp_list<Rs...>, X, detail::fn::Anything, A>;
  using Rule = detail::FirstError<detail::ranks::Locates<detail::mp_list<Rs...>, X, A>, typename Plan::type>;
  const detail::ranks::Form<X> form("dist::argmax", mesh);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), "dist::argmax", x);
  else
    return detail::ranks::position_of_extreme<Plan, detail::kernels::Reduction::max>("dist::argmax", mesh, x);
}

template <class A, class... Rs, class X, detail::if_operand<X> = 0>
auto argmin(const Mesh<Rs...>& mesh, const X& x) {
  using Plan = detail::ranks::Reducing<detail::mp_list<Rs...>, X, detail::fn::Anything, A>;
  using Rule = detail::FirstError<detail::ranks::Locates<detail::mp_list<Rs...>, X, A>, typename Plan::type>;
  const detail::ranks::Form<X> form("dist::argmin", mesh);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), "dist::argmin", x);
  else
    return detail::ranks::position_of_extreme<Plan, detail::kernels::Reduction::min>("dist::argmin", mesh, x);
}

/// `ids` are into the whole axis, and the same on all ranks that split it. Each gets all entries that they name.
template <class... Rs, class X, class Ids, detail::if_operand<X, Ids> = 0>
auto gather(const Mesh<Rs...>& mesh, const X& x, const Ids& ids) {
  using Rule = detail::ranks::Gathering<detail::mp_list<Rs...>, X, Ids>;
  const detail::ranks::Form<X> form("dist::gather", mesh);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Ids>), "dist::gather", x, ids);
  else
    return detail::ranks::gathered_anywhere<Rule>("dist::gather", mesh, x, ids);
}

/// This rank's part of what `dropout` makes of the whole with that seed.
template <class... Shared, class... Rs, class X, detail::if_operand<X> = 0>
auto dropout(const Mesh<Rs...>& mesh, const X& x, [[maybe_unused]] double rate, [[maybe_unused]] std::uint64_t seed) {
  using Plan = detail::ranks::Consuming<detail::mp_list<Rs...>, detail::AxesOf<X>, Shared...>;
  using Rule = detail::FirstError<typename Plan::template Has<detail::Dense<X>>,
                                  detail::ranks::InMesh<detail::mp_list<Rs...>, detail::AxesOf<X>>,
                                  detail::OfKind<element_t<X>, detail::fn::Floats>, typename Plan::Result>;
  const char* const operation = "dist::dropout";
  const detail::ranks::Form<X> form(operation, mesh);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), operation, x);
  } else {
    const Rule shape = detail::derive<Rule>(operation, x.shape());
    return detail::dropped(operation, x, shape, detail::ranks::own_mask_call(mesh, shape, rate, seed));
  }
}

}  // namespace dist
}  // namespace axial

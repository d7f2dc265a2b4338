// Splitting tensors, joining them, and the plain collectives. All ranks call each of these, but for the last two.
#pragma once

#include <axial/distributed/steps.hpp>

namespace axial {
namespace detail::ranks {

/// The mesh axes of a plain collective on the shape `S`: `Named...`, or all along which it is whole.
template <class MeshAxes, class S, class... Named>
struct Spanning {
  using Free = Without<MeshAxes, RanksOf<AxesOf<S>>>;
  using Over = mp_if_c<(sizeof...(Named) > 0), mp_list<Named...>, mp_if<mp_empty<Free>, MeshAxes, Free>>;
  template <class Ranks>
  using Check = FirstError<MeshAxis<MeshAxes, Ranks>, WholeAlong<S, Ranks>>;
  using type = FirstError<S, NoneOf<Repeated<Over>, errors::AxisNamedTwice, ToShape<MeshAxes>>,
                          mp_apply<FirstError, mp_transform<Check, Over>>, S>;
};

/// The sum of `x` over each of the mesh axes in the list.
template <class Mesh, class X, class... Over>
TensorLike<X, shape_t<X>> summed_over(const char* operation, [[maybe_unused]] const Mesh& mesh, X&& x,
                                      mp_list<Over...> /*over*/) {
  if constexpr (sizeof...(Over) == 0) {
    (void)operation;
    return ranks::owned(std::forward<X>(x));
  } else {
    using List = mp_list<Over...>;
    return ranks::summed_over(operation, mesh,
                              ranks::summed(operation, MeshAccess::line<mp_front<List>>(mesh), std::forward<X>(x)),
                              mp_pop_front<List>{});
  }
}

/// The `x` of the rank `root`, row-major over the mesh axes in the list.
template <class Mesh, class X, class First, class... Rest>
TensorLike<X, shape_t<X>> spread_over(const char* operation, const Mesh& mesh, X&& x, int root,
                                      mp_list<First, Rest...> /*over*/) {
  const Line& line = MeshAccess::line<First>(mesh);
  const int inner = (1 * ... * MeshAccess::line<Rest>(mesh).size);
  check_root(root, line.size * inner);
  auto out = ranks::spread(operation, line, std::forward<X>(x), root / inner);
  if constexpr (sizeof...(Rest) == 0)
    return out;
  else
    return ranks::spread_over(operation, mesh, std::move(out), root % inner, mp_list<Rest...>{});
}

/// This rank's part of `x` along `A`, as a tensor with the shape `S`.
template <class S, class A, class X>
TensorLike<X, S> own_part(const char* operation, const Line& line, X&& x, std::int64_t grain) {
  constexpr int axis = axis_position_v<X, A>;
  if (line.size > 1) const Census agreed(line, ranks::splitting_call(operation, x, axis, grain));
  const dist::Part part = part_of(operation, axial::size<A>(x), grain, line.rank(), line.size);
  if (line.size == 1) return ranks::renamed<S, A>(operation, std::forward<X>(x));
  S shape = ranks::part_shape<S>(operation, x.shape(), axis, part);
  const auto strides = detail::strides_of(x);
  return detail::view_of(std::as_const(x), std::move(shape), strides, part.begin * strides[axis]);
}

}  // namespace detail::ranks

namespace dist {

/// A copy of this rank's part of `x`, which all ranks have, with `Shard<A, Ranks>` for `A`. It is cut as `mesh.part`
/// says. Lengths go with their sequences. A mesh of one axis needs no `Ranks`.
template <class A, class Ranks = void, class... Rs, class X, detail::if_operand<X> = 0>
[[nodiscard]] auto shard(const Mesh<Rs...>& mesh, X&& x, [[maybe_unused]] std::int64_t grain = 1) {
  using Plan = detail::ranks::Splitting<detail::mp_list<Rs...>, detail::Dense<X>, A, Ranks>;
  using Rule = typename Plan::type;
  const detail::ranks::Form<X> form(__func__, mesh);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else {
    return detail::ranks::own_part<Rule, A>("shard", detail::ranks::MeshAccess::line<typename Plan::Ranks>(mesh),
                                            std::forward<X>(x), grain);
  }
}

/// The parts of all ranks, with `A` for its shard. Sequences that are padded differently get the most padding.
template <class A, class... Rs, class X, detail::if_operand<X> = 0>
[[nodiscard]] auto all_gather(const Mesh<Rs...>& mesh, X&& x) {
  using Held = detail::ranks::Own<X, A>;
  using Rule =
      detail::FirstError<detail::ranks::HasShard<detail::Dense<X>, A>,
                         detail::ranks::InMesh<detail::mp_list<Rs...>, Held>,
                         detail::MakeShape<detail::mp_replace<detail::AxesOf<X>, Held, detail::WholeOf<Held>>>>;
  const detail::ranks::Form<X> form(__func__, mesh);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else {
    return detail::ranks::joined<Rule, Held>(
        "all_gather", detail::ranks::MeshAccess::line<detail::mp_front<detail::RanksOf<Held>>>(mesh),
        std::forward<X>(x));
  }
}

/// The sum of `x` over the mesh axes `Along...`, by default over all along which it is not split. 16-bit floats are
/// added as `float`.
template <class... Along, class... Rs, class X, detail::if_operand<X> = 0>
[[nodiscard]] auto all_reduce(const Mesh<Rs...>& mesh, X&& x) {
  using Plan = detail::ranks::Spanning<detail::mp_list<Rs...>, detail::Dense<X>, Along...>;
  using Rule = detail::FirstError<typename Plan::type, detail::OfKind<element_t<X>, detail::fn::Numbers>>;
  const detail::ranks::Form<X> form(__func__, mesh);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else {
    detail::tape::holds_share() = false;
    return detail::ranks::summed_over("all_reduce", mesh, std::forward<X>(x), typename Plan::Over{});
  }
}

/// `shard<A, Ranks>(mesh, all_reduce<Ranks>(mesh, x), grain)`, for half the traffic.
template <class A, class Ranks = void, class... Rs, class X, detail::if_operand<X> = 0>
[[nodiscard]] auto reduce_scatter(const Mesh<Rs...>& mesh, X&& x, [[maybe_unused]] std::int64_t grain = 1) {
  using Plan = detail::ranks::Splitting<detail::mp_list<Rs...>, detail::Dense<X>, A, Ranks>;
  using Rule =
      detail::FirstError<typename Plan::type, detail::OfKind<element_t<X>, detail::fn::Numbers>, typename Plan::type>;
  const detail::ranks::Form<X> form(__func__, mesh);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else {
    detail::tape::holds_share() = false;
    const detail::ranks::Line& line = detail::ranks::MeshAccess::line<typename Plan::Ranks>(mesh);
    if (detail::ranks::is_alone<X>(line))
      return detail::ranks::own_part<Rule, A>("reduce_scatter", line, std::forward<X>(x), grain);
    return detail::ranks::split_sum<Rule, A>("reduce_scatter", line, x, grain);
  }
}

/// The `x` of the rank `root`, which is counted row-major over the mesh axes that `all_reduce<Along...>` takes. The
/// other ranks pass a tensor with the same sizes and lengths.
template <class... Along, class... Rs, class X, detail::if_operand<X> = 0>
[[nodiscard]] auto broadcast(const Mesh<Rs...>& mesh, X&& x, [[maybe_unused]] int root = 0) {
  using Plan = detail::ranks::Spanning<detail::mp_list<Rs...>, detail::Dense<X>, Along...>;
  using Rule = typename Plan::type;
  const detail::ranks::Form<X> form(__func__, mesh);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else {
    return detail::ranks::spread_over("broadcast", mesh, std::forward<X>(x), root, typename Plan::Over{});
  }
}

/// The `text` of the rank `root` of the world. It may hold any bytes.
template <class... Rs>
[[nodiscard]] std::string broadcast(const Mesh<Rs...>& mesh, const std::string& text, int root = 0) {
  detail::ranks::check_root(root, mesh.size());
  return mesh.size() == 1 ? text
                          : detail::ranks::tell_all("broadcast", *detail::ranks::MeshAccess::job_of(mesh), text, root);
}

/// Returns once all ranks have called it.
template <class... Rs>
void barrier(const Mesh<Rs...>& mesh) {
  if (mesh.size() > 1) detail::ranks::agree_on("barrier", *detail::ranks::MeshAccess::job_of(mesh), "barrier");
}

/// `x` with the ordinary axis `Local<A>` for its shard of `A`, for results that are meant to cover only this rank's
/// part. Like `rename`, it gives a view, or a tensor for an expiring one.
template <class A, class X, detail::if_operand<X> = 0>
auto local(X&& x) {
  using Held = detail::ranks::Own<X, A>;
  using Rule =
      detail::FirstError<detail::ranks::HasShard<detail::Dense<X>, A>,
                         detail::MakeShape<detail::mp_replace<detail::AxesOf<X>, Held, Local<detail::WholeOf<Held>>>>>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::ranks::renamed<Rule, Held>("local", std::forward<X>(x));
}

/// The reverse: `x` holds only this rank's part, along `Local<A>` or `A`, and gets `Shard<A, Ranks>` for that.
template <class A, class Ranks = void, class... Rs, class X, detail::if_operand<X> = 0>
auto as_shard(const Mesh<Rs...>& /*mesh*/, X&& x) {
  using From = detail::mp_if_c<has_axis_v<X, Local<A>>, Local<A>, A>;
  using Plan = detail::ranks::Splitting<detail::mp_list<Rs...>, detail::Dense<X>, From, Ranks>;
  using Rule = detail::FirstError<
      typename Plan::type,
      detail::ToShape<detail::mp_replace<detail::AxesOf<X>, From, Shard<A, detail::AxisOrVoid<typename Plan::Ranks>>>>>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::ranks::renamed<Rule, From>("as_shard", std::forward<X>(x));
}

}  // namespace dist
}  // namespace axial

// Reductions and products over sharded axes. Each rank gets the whole result. They take whole axes and selectors too.
#pragma once

#include <axial/distributed/collectives.hpp>
#include <axial/grad/steering.hpp>
#include <axial/ops/math/dot.hpp>

namespace axial {
namespace detail::ranks {

/// The rule of a reduction of `X` over `Named...`.
template <class MeshAxes, class X, class Kind, class... Named>
struct Reducing : Consuming<MeshAxes, AxesOf<X>, Named...> {
  using Base = Consuming<MeshAxes, AxesOf<X>, Named...>;
  using type = FirstError<typename Base::template Has<Dense<X>>, typename Base::Check, OfKind<element_t<X>, Kind>,
                          typename Base::Result>;
};

/// That of `dot`.
template <class MeshAxes, class A, class B, class... Named>
struct Contracting : Consuming<MeshAxes, Union<AxesOf<A>, AxesOf<B>>, Named...> {
  using Base = Consuming<MeshAxes, Union<AxesOf<A>, AxesOf<B>>, Named...>;
  using type =
      FirstError<Dense<A>, Dense<B>, AllIn<shape_t<A>, typename Base::Shards>, AllIn<shape_t<B>, typename Base::Shards>,
                 typename Base::template Has<shape_t<A>>, typename Base::template Has<shape_t<B>>, typename Base::Check,
                 Comparable<shape_t<A>, shape_t<B>>, Alike<A, B>, OfKind<element_t<A>, fn::Numbers>,
                 MakeShape<AxesOf<typename Base::Result>>>;
};

/// This rank's `partial` result with the shape of the whole one, which is longer along the list `Loose`.
template <class Loose, class X>
X extended([[maybe_unused]] const char* operation, [[maybe_unused]] const Line& line, X partial,
           [[maybe_unused]] element_t<X> neutral) {
  if constexpr (!mp_empty<Loose>::value) {
    if (line.size == 1) return partial;
    Call call = ranks::call_on(operation, partial);
    call.loose = Places<Loose, AxesOf<X>>::bits;
    shape_t<X> shape{Unset{}};
    Census(line, call).write_whole(detail::writer(operation, shape), -1);
    auto out = detail::uninitialized<element_t<X>, space_t<X>>(operation, std::move(shape));
    detail::fill_all(operation, out, neutral);
    detail::copy_over(operation, partial.shape(), detail::view_of(out, partial.shape(), detail::strides_of(out)),
                      partial);
    return out;
  } else {
    return partial;
  }
}

/// A view of what belongs to this rank's `x` in a `result` that is longer.
template <class Result, class X>
ConstView<Result> cropped(const char* operation, const Result& result, const X& x) {
  return detail::view_of(result, detail::derive<shape_t<Result>>(operation, x.shape()), detail::strides_of(result));
}

/// Replaces `partial` by `combine(line, partial)` for each mesh axis of the `Plan`.
template <class Plan, class Mesh, class X, class Combine>
X combined(const char* operation, const Mesh& mesh, X partial, element_t<X> neutral, const Combine& combine) {
  mp_for_each<mp_transform<mp_identity, typename Plan::Over>>([&](auto over) {
    const Line& line = MeshAccess::line<typename decltype(over)::type>(mesh);
    if (!ranks::is_alone<X>(line))
      partial = combine(line, ranks::extended<typename Plan::Loose>(operation, line, std::move(partial), neutral));
  });
  return partial;
}

/// The sum of the ranks' `partial` sums.
template <class Plan, class Mesh, class X>
X total_of(const char* operation, const Mesh& mesh, X partial) {
  return ranks::combined<Plan>(operation, mesh, std::move(partial), {},
                               [&](const Line& line, X own) { return ranks::summed(operation, line, std::move(own)); });
}

/// Whether this rank has all that the `Plan` consumes of an `X`.
template <class Plan, class X, class Mesh>
bool has_all(const Mesh& mesh) {
  bool all = true;
  mp_for_each<mp_transform<mp_identity, typename Plan::Over>>([&](auto over) {
    const Line& line = MeshAccess::line<typename decltype(over)::type>(mesh);
    if constexpr (is_traced_v<X>) trace::note_ranks(line.name, line.size);
    all = all && line.size == 1;
  });
  return all;
}

/// In the type in which `x` is computed, as are the next.
template <class Plan, class Mesh, class X>
auto wide_sum(const char* operation, const Mesh& mesh, const X& x) {
  using Real = kernels::Computed<element_t<X>>;
  return ranks::total_of<Plan>(operation, mesh,
                               detail::reduced<typename Plan::Result, Real, kernels::Reduction::sum>(operation, x));
}

/// Each rank's mean counts by its number of valid entries.
template <class Plan, class Mesh, class X>
auto wide_mean(const char* operation, const Mesh& mesh, const X& x) {
  using Real = kernels::Computed<element_t<X>>;
  using Result = typename Plan::Result;
  auto own = detail::reduced<Result, Real, kernels::Reduction::mean>(operation, x);
  if constexpr (!mp_empty<typename Plan::Over>::value) {
    if (ranks::has_all<Plan, X>(mesh)) return own;
    const auto one = detail::filled<std::int64_t, space_t<X>>(operation, Shape<>{}, 1);
    const auto count =
        detail::reduced<Result, std::int64_t, kernels::Reduction::sum>(operation, detail::repeated(one, x.shape()));
    const auto all = ranks::cropped(operation, ranks::total_of<Plan>(operation, mesh, count), x);
    const auto share =
        axial::eval(axial::cast<Real>(axial::lazy(count)) / axial::cast<Real>(axial::maximum(axial::lazy(all), 1)));
    return ranks::total_of<Plan>(operation, mesh, own * share);
  } else {
    return own;
  }
}

/// The axis along which the ranks' partial results are put side by side.
struct Peer : Dynamic {};

/// What the largest of nothing is, or the smallest.
template <class T>
T worst(bool of_largest) {
  using Limits = std::numeric_limits<mp_if_c<is_index_v<T>, std::int64_t, kernels::Computed<T>>>;
  if constexpr (Limits::has_infinity)
    return T(of_largest ? -Limits::infinity() : Limits::infinity());
  else
    return T(of_largest ? Limits::lowest() : Limits::max());
}

/// The largest or smallest entries, which pass no gradient on. MPI and NCCL leave open what their own maximum makes of
/// NaN, so each rank gets all candidates.
template <class Plan, kernels::Reduction Kind, class Mesh, class X>
TensorLike<X, typename Plan::Result> constant_extreme(const char* operation, const Mesh& mesh, const X& x) {
  using T = element_t<X>;
  using Result = typename Plan::Result;
  if constexpr (tape::is_in_grad_v<X>) {
    return tape::lifted(ranks::constant_extreme<Plan, Kind>(operation, mesh, tape::lowered(x)));
  } else {
    using Stacked = ToShape<mp_push_front<AxesOf<Result>, Peer>>;
    const auto best_of_all = [&](const Line& line, const TensorLike<X, Result>& own) {
      const auto all =
          ranks::joined<Stacked, Peer>(operation, line, detail::repeated(own, Stacked{Size<Peer>{1}, own.shape()}));
      return detail::reduced<Result, T, Kind>(operation, all);
    };
    return ranks::combined<Plan>(operation, mesh, detail::reduced<Result, T, Kind>(operation, x),
                                 ranks::worst<T>(Kind == kernels::Reduction::max), best_of_all);
  }
}

/// The same with their gradient, which equal entries share evenly, on whichever ranks they are.
template <class Plan, kernels::Reduction Kind, class Mesh, class X>
TensorLike<X, typename Plan::Result> extreme(const char* operation, const Mesh& mesh, const X& x) {
  using T = element_t<X>;
  if (ranks::has_all<Plan, X>(mesh)) return detail::reduced<typename Plan::Result, T, Kind>(operation, x);
  auto best = ranks::constant_extreme<Plan, Kind>(operation, mesh, x);
  if constexpr (tape::is_in_grad_v<X> && is_float_v<T>) {
    const auto is_best = x == ranks::cropped(operation, best, x);
    const auto ties = ranks::wide_sum<Plan>(operation, mesh, axial::cast<kernels::Computed<T>>(is_best));
    const auto total = ranks::wide_sum<Plan>(operation, mesh, axial::where(is_best, x, 0));
    return axial::eval(axial::cast<T>(
        axial::map_elements(tape::Surrogate{}, detail::widened(best), axial::lazy(total) / axial::maximum(ties, 1))));
  } else {
    return best;
  }
}

}  // namespace detail::ranks

namespace dist {

/// `Axes...` name whole axes, of which `x` may have shards. So it is for all forms below.
template <class... Axes, class... Rs, class X, detail::if_operand<X> = 0>
auto sum(const Mesh<Rs...>& mesh, const X& x) {
  using Plan = detail::ranks::Reducing<detail::mp_list<Rs...>, X, detail::fn::Numbers, Axes...>;
  using Rule = typename Plan::type;
  const detail::ranks::Form<X> form("dist::sum", mesh);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), "dist::sum", x);
  else
    return detail::narrowed<element_t<X>>(detail::ranks::wide_sum<Plan>("dist::sum", mesh, x));
}

/// The mean over the valid entries of all ranks, and not over the ranks' means.
template <class... Axes, class... Rs, class X, detail::if_operand<X> = 0>
auto mean(const Mesh<Rs...>& mesh, const X& x) {
  using Plan = detail::ranks::Reducing<detail::mp_list<Rs...>, X, detail::fn::Floats, Axes...>;
  using Rule = typename Plan::type;
  const detail::ranks::Form<X> form("dist::mean", mesh);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), "dist::mean", x);
  else
    return detail::narrowed<element_t<X>>(detail::ranks::wide_mean<Plan>("dist::mean", mesh, x));
}

template <class... Axes, class... Rs, class X, detail::if_operand<X> = 0>
auto max(const Mesh<Rs...>& mesh, const X& x) {
  using Plan = detail::ranks::Reducing<detail::mp_list<Rs...>, X, detail::Ordered, Axes...>;
  using Rule = typename Plan::type;
  const detail::ranks::Form<X> form("dist::max", mesh);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), "dist::max", x);
  else
    return detail::ranks::extreme<Plan, detail::kernels::Reduction::max>("dist::max", mesh, x);
}

template <class... Axes, class... Rs, class X, detail::if_operand<X> = 0>
auto min(const Mesh<Rs...>& mesh, const X& x) {
  using Plan = detail::ranks::Reducing<detail::mp_list<Rs...>, X, detail::Ordered, Axes...>;
  using Rule = typename Plan::type;
  const detail::ranks::Form<X> form("dist::min", mesh);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), "dist::min", x);
  else
    return detail::ranks::extreme<Plan, detail::kernels::Reduction::min>("dist::min", mesh, x);
}

/// Both operands have the same part of each sharded axis among `Axes...`.
template <class... Axes, class... Rs, class A, class B, detail::if_operand<A, B> = 0>
auto dot(const Mesh<Rs...>& mesh, const A& a, const B& b) {
  using Plan = detail::ranks::Contracting<detail::mp_list<Rs...>, A, B, Axes...>;
  using Rule = typename Plan::type;
  const char* const operation = "dist::dot";
  const detail::ranks::Form<A> form(operation, mesh);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, A, B>), operation, a, b);
  } else if constexpr (detail::ranks::is_short_v<A>) {
    if (detail::ranks::has_all<Plan, A>(mesh)) return detail::contracted<Rule>(operation, a, b);
    auto partial = detail::contracted<Rule>(operation, axial::cast<float>(a), axial::cast<float>(b),
                                            /*holds_short_floats=*/true);
    return axial::cast<element_t<A>>(detail::ranks::total_of<Plan>(operation, mesh, std::move(partial)));
  } else {
    return detail::ranks::total_of<Plan>(operation, mesh, detail::contracted<Rule>(operation, a, b));
  }
}

}  // namespace dist
}  // namespace axial

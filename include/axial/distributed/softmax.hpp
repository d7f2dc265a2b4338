// Softmax along a sharded axis, and what is made from it.
#pragma once

#include <axial/distributed/positions.hpp>
#include <axial/ops/sequence/loss.hpp>

namespace axial {
namespace detail::ranks {

/// What keeps `exp` in range: the largest entry, as a constant, which is finite unless it is NaN.
template <class Plan, class Mesh, class X>
auto shift_of(const char* operation, const Mesh& mesh, const X& x) {
  constexpr auto largest = std::numeric_limits<kernels::Computed<element_t<X>>>::max();
  const auto best = ranks::constant_extreme<Plan, kernels::Reduction::max>(operation, mesh, x);
  return axial::eval(axial::clip(detail::widened(best), -largest, largest));
}

/// `softmax` or `log_softmax`, in the type in which `x` is computed.
template <class Plan, kernels::Normalization Kind, class Mesh, class X>
auto wide_softmax(const char* operation, const Mesh& mesh, const X& x) {
  const auto shifted = detail::widened(x) - ranks::cropped(operation, ranks::shift_of<Plan>(operation, mesh, x), x);
  const auto powers = axial::eval(axial::exp(shifted));
  // A sum is at least 1, but for a line with only minus infinities, where it is 0.
  const auto total = axial::maximum(ranks::cropped(operation, ranks::wide_sum<Plan>(operation, mesh, powers), x), 0.5);
  if constexpr (Kind == kernels::Normalization::softmax)
    return powers / total;
  else
    return axial::eval(shifted - axial::log(total));
}

template <class Plan, kernels::Normalization Kind, class Mesh, class X>
TensorLike<X, shape_t<X>> normalized_anywhere(const char* operation, const Mesh& mesh, const X& x) {
  if (ranks::has_all<Plan, X>(mesh)) return detail::normalized<mp_front<typename Plan::Gone>, Kind>(operation, x);
  return detail::narrowed<element_t<X>>(ranks::wide_softmax<Plan, Kind>(operation, mesh, x));
}

/// The rule of `cross_entropy`, which gives the shape of its entries.
template <class MeshAxes, class Logits, class Labels, class A = Own<Logits, IndexedAxis<element_t<Labels>>>,
          class Entries = ToShape<mp_remove<AxesOf<Logits>, A>>>
using Scoring = FirstError<Gathering<MeshAxes, Logits, Labels>, rules::Loss<Entries, shape_t<Labels>>,
                           Childless<shape_t<Logits>, A>, InMesh<MeshAxes, AxesOf<Logits>>,
                           OfKind<element_t<Logits>, fn::Floats>, Entries>;

/// The entries of `cross_entropy`, in the type in which they are computed.
template <class S, class... Rs, class Logits, class Labels>
auto entropies(const char* operation, [[maybe_unused]] const dist::Mesh<Rs...>& mesh, const Logits& logits,
               const Labels& labels, double smoothing) {
  using A = IndexedAxis<element_t<Labels>>;
  if constexpr (IsSharded<Own<Logits, A>>::value) {
    using Plan = Consuming<mp_list<Rs...>, AxesOf<Logits>, A>;
    const auto logs = ranks::wide_softmax<Plan, kernels::Normalization::log_softmax>(operation, mesh, logits);
    return detail::smoothed(-ranks::gathered_anywhere<S>(operation, mesh, logs, labels), smoothing,
                            [&] { return ranks::wide_mean<Plan>(operation, mesh, logs); });
  } else {
    return detail::smoothed_entropy<S>(operation, logits, labels, smoothing);
  }
}

}  // namespace detail::ranks

namespace dist {

/// The result has the shard of `x`.
template <class A, class... Rs, class X, detail::if_operand<X> = 0>
auto softmax(const Mesh<Rs...>& mesh, const X& x) {
  using Plan = detail::ranks::Reducing<detail::mp_list<Rs...>, X, detail::fn::Floats, A>;
  using Rule = detail::FirstError<detail::ranks::Locates<detail::mp_list<Rs...>, X, A>, typename Plan::type>;
  const detail::ranks::Form<X> form("dist::softmax", mesh);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), "dist::softmax", x);
  else
    return detail::ranks::normalized_anywhere<Plan, detail::kernels::Normalization::softmax>("dist::softmax", mesh, x);
}

template <class A, class... Rs, class X, detail::if_operand<X> = 0>
auto log_softmax(const Mesh<Rs...>& mesh, const X& x) {
  using Plan = detail::ranks::Reducing<detail::mp_list<Rs...>, X, detail::fn::Floats, A>;
  using Rule = detail::FirstError<detail::ranks::Locates<detail::mp_list<Rs...>, X, A>, typename Plan::type>;
  const char* const operation = "dist::log_softmax";
  const detail::ranks::Form<X> form(operation, mesh);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), operation, x);
  else
    return detail::ranks::normalized_anywhere<Plan, detail::kernels::Normalization::log_softmax>(operation, mesh, x);
}

template <class... Axes, class... Rs, class X, detail::if_operand<X> = 0>
auto logsumexp(const Mesh<Rs...>& mesh, const X& x) {
  using Plan = detail::ranks::Reducing<detail::mp_list<Rs...>, X, detail::fn::Floats, Axes...>;
  using Rule = typename Plan::type;
  const char* const operation = "dist::logsumexp";
  const detail::ranks::Form<X> form(operation, mesh);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), operation, x);
  } else {
    const auto shift = detail::ranks::shift_of<Plan>(operation, mesh, x);
    const auto powers = axial::eval(axial::exp(detail::widened(x) - detail::ranks::cropped(operation, shift, x)));
    const auto total = detail::ranks::wide_sum<Plan>(operation, mesh, powers);
    return axial::eval(axial::cast<element_t<X>>(axial::log(axial::lazy(total)) + shift));
  }
}

/// The classes, the other axes or both may be sharded. The mean is over the valid entries of all ranks.
template <class... Rs, class Logits, class Labels, class... Option, detail::if_operand<Logits, Labels> = 0>
auto cross_entropy(const Mesh<Rs...>& mesh, const Logits& logits, const Labels& labels,
                   [[maybe_unused]] Option... option) {
  using Entries = detail::ranks::Scoring<detail::mp_list<Rs...>, Logits, Labels>;
  using Rule = detail::FirstError<Entries, detail::AmountOptions<Option...>>;
  const char* const operation = "dist::cross_entropy";
  const detail::ranks::Form<Logits> form(operation, mesh);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Logits, Labels>), operation, logits, labels);
  } else {
    const double smoothing = detail::amount_in(0, option...);
    detail::check_share(operation, "the smoothing", smoothing);
    auto entries = detail::ranks::entropies<Entries>(operation, mesh, logits, labels, smoothing);
    if constexpr (detail::mp_contains<detail::mp_list<Option...>, detail::PerEntry>::value) {
      return detail::narrowed<element_t<Logits>>(std::move(entries));
    } else {
      using Plan = detail::ranks::Consuming<detail::mp_list<Rs...>, detail::AxesOf<Entries>, AllAxes>;
      return detail::narrowed<element_t<Logits>>(detail::ranks::wide_mean<Plan>(operation, mesh, entries));
    }
  }
}

}  // namespace dist
}  // namespace axial

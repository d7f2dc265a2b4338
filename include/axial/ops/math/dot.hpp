#pragma once

#include <axial/rules/contract.hpp>
#include <axial/tensor/view.hpp>

namespace axial {
namespace detail {

/// Sums `a * b` over the valid positions of `both`, along the axes that `out` lacks.
template <class Axes, class Out, class A, class B>
void contract_into(const char* operation, const Extents<Axes>& both, const Out& out, const A& a, const B& b,
                   bool holds_short_floats) {
  kernels::Product call;
  call.domain = detail::domain(both);
  call.left_axes = axis_set<Axes, AxesOf<A>>;
  call.right_axes = axis_set<Axes, AxesOf<B>>;
  call.summed = axis_set<Axes, Without<Axes, AxesOf<Out>>>;
  call.out_count = detail::element_count(out.shape());
  call.out = detail::operand<Axes>(operation, out);
  call.left = detail::operand<Axes>(operation, a);
  call.right = detail::operand<Axes>(operation, b);
  call.holds_short_floats = holds_short_floats;
  Backend<space_t<A>>::run(operation, call, kernels::Known<>{}, both, out, a, b);
}

template <class S, class A, class B>
TensorLike<A, S> contracted(const char* operation, const A& a, const B& b, bool holds_short_floats = false) {
  const auto both = detail::joint<Union<AxesOf<A>, AxesOf<B>>>(operation, a.shape(), b.shape());
  auto out = detail::uninitialized<element_t<A>, space_t<A>>(operation, detail::derive<S>(operation, both));
  detail::contract_into(operation, both, out, a, b, holds_short_floats);
  return out;
}

}  // namespace detail

/// Sums `a * b` over `Axes...`; other shared axes are batch axes. The result has the remaining axes of `a`, then the
/// new ones of `b`. It costs in proportion to the valid entries.
template <class... Axes, class A, class B, detail::if_operand<A, B> = 0>
auto dot(const A& a, const B& b) {
  using Result = rules::Dot<detail::Dense<A>, detail::Dense<B>, Axes...>;
  using Rule =
      detail::FirstError<Result, detail::Alike<A, B>, detail::OfKind<element_t<A>, detail::fn::Numbers>, Result>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, A, B>), __func__, a, b);
  else
    return detail::contracted<Rule>("dot", a, b);
}

}  // namespace axial

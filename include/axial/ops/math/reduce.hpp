// Reductions over named axes or selectors. They skip padding, and a valid NaN propagates.
#pragma once

#include <axial/ops/math/elementwise.hpp>
#include <axial/ops/math/operators.hpp>
#include <axial/rules/contract.hpp>

namespace axial {
namespace detail {

template <class X, class Kind, class... Axes>
using Reduction =
    FirstError<rules::Reduce<Dense<X>, Axes...>, OfKind<element_t<X>, Kind>, rules::Reduce<Dense<X>, Axes...>>;

template <class S, class T, kernels::Reduction Kind, class X>
TensorOf<T, space_t<X>, S> reduced(const char* operation, const X& x) {
  using Axes = AxesOf<X>;
  using Gone = Without<Axes, AxesOf<S>>;
  auto out = detail::uninitialized<T, space_t<X>>(operation, detail::derive<S>(operation, x.shape()));
  kernels::Reduce call;
  call.kind = Kind;
  call.domain = detail::domain(x.shape());
  call.gone = axis_set<Axes, Gone>;
  call.result = detail::domain(out.shape());
  call.out = detail::operand<Axes>(operation, out);
  call.in = detail::operand<Axes>(operation, x);
  if (!Backend<space_t<X>>::run(operation, call, kernels::Known<Kind>{}, x.shape(), out, x)) {
    fail<ShapeError>(operation,
                     {"a sequence along ", &signature_of<FrontOr<Gone>>, " has length 0, and needs at least 1"});
  }
  return out;
}

/// `x` as an expression in the type in which it is computed.
template <class X>
auto widened(const X& x) {
  return axial::cast<kernels::Computed<element_t<X>>>(axial::lazy(x));
}

/// `x * weight` for an expression `x`, but 0 for a weight of 0, which as a factor would make NaN of an infinity.
template <class X, class Weight>
auto weighted(const X& x, const Weight& weight) {
  return detail::map<fn::Weighted>("operator*", x, weight);
}

/// A tensor that was computed in a wider type, as one of `T`.
template <class T, class X>
TensorOf<T, space_t<X>, shape_t<X>> narrowed(X x) {
  if constexpr (std::is_same_v<T, element_t<X>>)
    return x;
  else
    return axial::cast<T>(x);
}

/// What a variance is made from, in the type in which elements are computed.
template <class Statistic>
struct Moments {
  /// The mean is `center + rest`, where `rest` is what rounding took from `center`.
  Statistic center;
  Statistic rest;
  /// The mean squared distance from `center`.
  Statistic squares;

  /// The variance, as an expression.
  auto spread() const { return axial::relu(axial::lazy(squares) - axial::lazy(rest) * rest); }
};

/// The moments of `x` over the axes that the shape `S` lacks.
template <class S, class X, class Real = kernels::Computed<element_t<X>>>
Moments<TensorOf<Real, space_t<X>, S>> moments_of(const char* operation, const X& x) {
  constexpr auto mean = kernels::Reduction::mean;
  auto center = detail::reduced<S, Real, mean>(operation, x);
  auto centered = axial::eval(detail::widened(x) - center);
  auto rest = detail::reduced<S, Real, mean>(operation, centered);
  centered *= centered;
  return {std::move(center), std::move(rest), detail::reduced<S, Real, mean>(operation, centered)};
}

}  // namespace detail

/// The sum of nothing is 0. Floats are added as doubles, and integers wrap around.
template <class... Axes, class X, detail::if_shaped<X> = 0>
auto sum(const X& x) {
  using Rule = detail::Reduction<X, detail::fn::Numbers, Axes...>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::reduced<Rule, element_t<X>, detail::kernels::Reduction::sum>("sum", x);
}

/// Averages all valid entries of `Axes...` together. The mean of nothing is 0.
template <class... Axes, class X, detail::if_shaped<X> = 0>
auto mean(const X& x) {
  using Rule = detail::Reduction<X, detail::fn::Floats, Axes...>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::reduced<Rule, element_t<X>, detail::kernels::Reduction::mean>("mean", x);
}

/// The product of nothing is 1.
template <class... Axes, class X, detail::if_shaped<X> = 0>
auto prod(const X& x) {
  using Rule = detail::Reduction<X, detail::fn::Numbers, Axes...>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::reduced<Rule, element_t<X>, detail::kernels::Reduction::prod>("prod", x);
}

/// The largest of nothing is minus infinity, or the lowest integer.
template <class... Axes, class X, detail::if_shaped<X> = 0>
auto max(const X& x) {
  using Rule = detail::Reduction<X, detail::Ordered, Axes...>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::reduced<Rule, element_t<X>, detail::kernels::Reduction::max>("max", x);
}

/// The smallest of nothing is infinity, or the highest integer.
template <class... Axes, class X, detail::if_shaped<X> = 0>
auto min(const X& x) {
  using Rule = detail::Reduction<X, detail::Ordered, Axes...>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::reduced<Rule, element_t<X>, detail::kernels::Reduction::min>("min", x);
}

/// False for nothing.
template <class... Axes, class X, detail::if_shaped<X> = 0>
auto any(const X& x) {
  using Rule = detail::Reduction<X, detail::fn::Bools, Axes...>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::reduced<Rule, element_t<X>, detail::kernels::Reduction::max>("any", x);
}

/// True for nothing.
template <class... Axes, class X, detail::if_shaped<X> = 0>
auto all(const X& x) {
  using Rule = detail::Reduction<X, detail::fn::Bools, Axes...>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::reduced<Rule, element_t<X>, detail::kernels::Reduction::min>("all", x);
}

/// The position of the first largest entry, or of the first NaN. An empty sequence throws `ShapeError`.
template <class A, class X, detail::if_shaped<X> = 0>
auto argmax(const X& x) {
  using Rule = detail::FirstError<detail::Present<detail::Dense<X>, A>, detail::Reduction<X, detail::fn::Anything, A>>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::reduced<Rule, Index<A>, detail::kernels::Reduction::argmax>("argmax", x);
}

/// The position of the first smallest entry, or of the first NaN. An empty sequence throws `ShapeError`.
template <class A, class X, detail::if_shaped<X> = 0>
auto argmin(const X& x) {
  using Rule = detail::FirstError<detail::Present<detail::Dense<X>, A>, detail::Reduction<X, detail::fn::Anything, A>>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::reduced<Rule, Index<A>, detail::kernels::Reduction::argmin>("argmin", x);
}

/// The mean squared distance from the mean, without Bessel's correction. The variance of nothing is 0.
template <class... Axes, class X, detail::if_shaped<X> = 0>
auto variance(const X& x) {
  using Rule = detail::Reduction<X, detail::fn::Floats, Axes...>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else {
    return axial::eval(axial::cast<element_t<X>>(detail::moments_of<Rule>("variance", x).spread()));
  }
}

/// `log(sum(exp(x)))`, without overflow. For nothing it is minus infinity.
template <class... Axes, class X, detail::if_shaped<X> = 0>
auto logsumexp(const X& x) {
  using Rule = detail::Reduction<X, detail::fn::Floats, Axes...>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else {
    // An infinite shift would make NaN of an infinite entry.
    constexpr auto largest = std::numeric_limits<detail::kernels::Computed<element_t<X>>>::max();
    const auto shift = axial::eval(axial::clip(detail::widened(axial::max<Axes...>(x)), -largest, largest));
    const auto total = axial::sum<Axes...>(axial::eval(axial::exp(detail::widened(x) - shift)));
    return axial::eval(axial::cast<element_t<X>>(axial::log(axial::lazy(total)) + shift));
  }
}

}  // namespace axial

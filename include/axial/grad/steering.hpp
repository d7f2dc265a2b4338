// Functions whose gradient is not that of their value. They work in every space, and in a `lazy` chain.
#pragma once

#include <axial/grad/own_derivative.hpp>
#include <axial/ops/math/normalize.hpp>
#include <axial/ops/math/reduce.hpp>

namespace axial {
namespace detail {
namespace tape {

/// The value of its first argument, with the gradient of its second.
struct Surrogate {
  template <class T>
  AXIAL_HOST_DEVICE T operator()(T value, T /*proxy*/) const noexcept {
    return value;
  }
};

template <class... Signature, int Place, int Object, class G, class... Values>
struct ChainOfCall<kernels::Callee<Surrogate, Signature...>, Place, Object, G, Values...> {
  using type = mp_if_c<Place == 1, G, Flat>;
};

template <>
struct DerivativesOf<Surrogate> {
  template <class Place>
  using At = Surrogate;
};

/// Checks an elementwise operation on the floats `X`, and the numbers or tensors `Others...`.
template <class X, class... Others>
using Steers = typename Mapping<fn::Weighted, X, Others...>::Rule;

/// A number as it is, and an operand as an expression in the type in which it is computed.
template <class X>
auto wide(const X& x) {
  if constexpr (is_operand_v<X>)
    return detail::widened(x);
  else
    return x;
}

/// The expression `result` as the operation on `x` and `Others...` gives it.
template <class X, class... Others, class Result>
auto as_result(const Result& result) {
  if constexpr ((is_expression_v<X> || ... || is_expression_v<Others>))
    return axial::cast<element_t<X>>(result);
  else
    return axial::eval(axial::cast<element_t<X>>(result));
}

}  // namespace tape
}  // namespace detail

/// A copy of `x` that passes no gradient on.
template <class X, detail::if_operand<X> = 0>
auto stop_gradient(const X& x) {
  using Rule = detail::tape::Steers<X>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else {
    return detail::tape::as_result<X>(
        axial::map_elements(detail::tape::Surrogate{}, detail::widened(x), detail::kernels::Computed<element_t<X>>{}));
  }
}

/// A copy of `x` that passes its gradient on times `factor`, a number or a tensor. That has no gradient.
template <class X, class Factor, detail::if_operand<X> = 0>
auto scale_gradient(const X& x, const Factor& factor) {
  using Rule =
      detail::FirstError<detail::tape::Steers<X, Factor>, detail::Fits<detail::ExtentOf<Factor>, detail::ExtentOf<X>>>;
  const detail::AsOne<X, Factor> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Factor>), __func__, x, factor);
  } else {
    const auto value = detail::widened(x);
    const auto proxy = [&] {
      if constexpr (detail::is_operand_v<Factor>)
        return value * detail::widened(axial::stop_gradient(factor));
      else
        return value * factor;
    }();
    return detail::tape::as_result<X, Factor>(axial::map_elements(detail::tape::Surrogate{}, value, proxy));
  }
}

/// `scale_gradient(x, -factor)`, as adversarial training uses it.
template <class X, detail::if_operand<X> = 0>
auto flip_gradient(const X& x, [[maybe_unused]] double factor = 1) {
  using Rule = detail::tape::Steers<X>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return axial::scale_gradient(x, -factor);
}

/// `clip(x, low, high)`, whose whole gradient goes to `x`, wherever that lies. Bounds that are tensors get it too.
template <class X, class Low, class High, detail::if_operand<X> = 0>
auto clip_by_value_with_identity_grad(const X& x, const Low& low, const High& high) {
  using Rule = detail::tape::Steers<X, Low, High>;
  const detail::AsOne<X, Low, High> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Low, High>), __func__, x, low, high);
  } else {
    using detail::tape::wide;
    return detail::tape::as_result<X, Low, High>(axial::map_elements(
        detail::tape::Surrogate{}, axial::clip(wide(x), wide(low), wide(high)), wide(x) + wide(low) + wide(high)));
  }
}

/// `log(maximum(x, epsilon))`, with the slope `1 / maximum(x, epsilon)` everywhere. So an `x` of 0 can still learn.
template <class X, detail::if_operand<X> = 0>
auto safe_log(const X& x, [[maybe_unused]] double epsilon = 1e-20) {
  using Rule = detail::tape::Steers<X>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else {
    detail::check_epsilon("safe_log", epsilon);
    const auto value = detail::widened(x);
    return detail::tape::as_result<X>(
        axial::log(axial::map_elements(detail::tape::Surrogate{}, axial::maximum(value, epsilon), value)));
  }
}

}  // namespace axial

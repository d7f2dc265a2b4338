// Softmax and the norms, along one axis. They skip padding.
#pragma once

#include <axial/rules/contract.hpp>
#include <axial/tensor/view.hpp>

namespace axial {
namespace detail {

template <class X, class A, class... Parameters>
using Normalization = FirstError<rules::Normalize<Dense<X>, A, Dense<Parameters>...>, Alike<X, Parameters...>,
                                 OfKind<element_t<X>, fn::Floats>>;

void check_epsilon(const char* operation, double epsilon);

template <class A, kernels::Normalization Kind, class X, class Gain = Absent, class Bias = Absent>
TensorLike<X, shape_t<X>> normalized(const char* operation, X&& x, double epsilon = 0, const Gain& gain = {},
                                     const Bias& bias = {}) {
  using Axes = AxesOf<X>;
  check_epsilon(operation, epsilon);
  auto shape = detail::derive<shape_t<X>>(operation, x.shape(), gain.shape(), bias.shape());
  Output<TensorLike<X, shape_t<X>>> out(operation, std::move(shape), std::forward<X>(x));
  kernels::Normalize call;
  call.kind = Kind;
  call.domain = detail::domain(out.tensor().shape());
  call.axis = axis_position_v<X, A>;
  call.epsilon = epsilon;
  call.out = detail::operand<Axes>(operation, out.tensor());
  call.in = detail::operand<Axes>(operation, x);
  call.gain = detail::operand<Axes>(operation, gain);
  call.bias = detail::operand<Axes>(operation, bias);
  Backend<space_t<X>>::run(operation, call, kernels::Known<Kind, axis_position_v<X, A>>{}, out.tensor().shape(),
                           out.tensor(), x, gain, bias);
  return out.finish();
}

}  // namespace detail

/// A line with no valid entry, or with only minus infinities, gives zeros.
template <class A, class X, detail::if_shaped<X> = 0>
auto softmax(X&& x) {
  using Rule = detail::Normalization<X, A>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::normalized<A, detail::kernels::Normalization::softmax>("softmax", std::forward<X>(x));
}

/// `log(softmax<A>(x))`, without its underflow.
template <class A, class X, detail::if_shaped<X> = 0>
auto log_softmax(X&& x) {
  using Rule = detail::Normalization<X, A>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::normalized<A, detail::kernels::Normalization::log_softmax>("log_softmax", std::forward<X>(x));
}

/// `(x - mean) / sqrt(variance + epsilon) * gain + bias`. The gain and bias may have any of the axes of `x`.
template <class A, class X, class Gain, class Bias, detail::if_shaped<X> = 0>
auto layer_norm(X&& x, const Gain& gain, const Bias& bias, [[maybe_unused]] double epsilon = 1e-5) {
  using Rule = detail::Normalization<X, A, Gain, Bias>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Gain, Bias>), __func__, x, gain, bias);
  else
    return detail::normalized<A, detail::kernels::Normalization::layer_norm>("layer_norm", std::forward<X>(x), epsilon,
                                                                             gain, bias);
}

template <class A, class X, detail::if_shaped<X> = 0>
auto layer_norm(X&& x, [[maybe_unused]] double epsilon = 1e-5) {
  using Rule = detail::Normalization<X, A>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::normalized<A, detail::kernels::Normalization::layer_norm>("layer_norm", std::forward<X>(x), epsilon);
}

/// `x / sqrt(mean(x * x) + epsilon) * gain`.
template <class A, class X, class Gain, detail::if_shaped<X> = 0, detail::if_shaped<Gain> = 0>
auto rms_norm(X&& x, const Gain& gain, [[maybe_unused]] double epsilon = 1e-6) {
  using Rule = detail::Normalization<X, A, Gain>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Gain>), __func__, x, gain);
  else
    return detail::normalized<A, detail::kernels::Normalization::rms_norm>("rms_norm", std::forward<X>(x), epsilon,
                                                                           gain);
}

template <class A, class X, detail::if_shaped<X> = 0>
auto rms_norm(X&& x, [[maybe_unused]] double epsilon = 1e-6) {
  using Rule = detail::Normalization<X, A>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::normalized<A, detail::kernels::Normalization::rms_norm>("rms_norm", std::forward<X>(x), epsilon);
}

/// `x / max(sqrt(sum(x * x)), epsilon)`, so zeros stay zeros.
template <class A, class X, detail::if_shaped<X> = 0>
auto l2_normalize(X&& x, [[maybe_unused]] double epsilon = 1e-12) {
  using Rule = detail::Normalization<X, A>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::normalized<A, detail::kernels::Normalization::l2>("l2_normalize", std::forward<X>(x), epsilon);
}

}  // namespace axial

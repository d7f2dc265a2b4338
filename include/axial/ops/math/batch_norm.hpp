#pragma once

#include <axial/ops/math/reduce.hpp>

namespace axial {
namespace detail {

/// Checks that each of `Parameters...` holds numbers for the axes `Kept...` of `X`.
template <class X, class Kept, class... Parameters>
using PerChannel =
    FirstError<AllPresent<Dense<X>, Kept>, Dense<Parameters>..., Fits<shape_t<Parameters>, ToShape<Kept>>...,
               Alike<X, Parameters...>, OfKind<element_t<X>, fn::Floats>, Dense<X>>;

template <class X, class Mean, class Variance, class Gain, class Bias>
auto standardized(const X& x, const Mean& mean, const Variance& variance, const Gain& gain, const Bias& bias,
                  double epsilon) {
  detail::derive<shape_t<X>>("batch_norm", x.shape(), mean.shape(), variance.shape(), gain.shape(), bias.shape());
  const auto factor = axial::eval(axial::rsqrt(detail::widened(variance) + epsilon));
  return axial::eval(axial::cast<element_t<X>>(
      (detail::widened(x) - detail::widened(mean)) * factor * detail::widened(gain) + detail::widened(bias)));
}

}  // namespace detail

/// `(x - mean) / sqrt(variance + epsilon) * gain + bias`, with stored statistics for each entry of `Channels...`.
template <class... Channels, class X, class Mean, class Variance, class Gain, class Bias, detail::if_operand<Gain> = 0>
auto batch_norm(const X& x, const Mean& mean, const Variance& variance, const Gain& gain, const Bias& bias,
                [[maybe_unused]] double epsilon = 1e-5) {
  using Rule = detail::FirstError<
      rules::Reduce<detail::Dense<X>, Channels...>,
      detail::PerChannel<X, detail::Selected<detail::AxesOf<X>, Channels...>, Mean, Variance, Gain, Bias>>;
  const detail::AsOne<X, Mean, Variance, Gain, Bias> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Mean, Variance, Gain, Bias>), __func__, x, mean,
                                variance, gain, bias);
  else
    return detail::standardized(x, mean, variance, gain, bias, epsilon);
}

/// The same with the statistics of the valid entries of `x` itself, over all other axes.
template <class... Channels, class X, class Gain, class Bias, detail::if_shaped<X> = 0>
auto batch_norm(const X& x, const Gain& gain, const Bias& bias, [[maybe_unused]] double epsilon = 1e-5) {
  using Rule = detail::FirstError<rules::Reduce<detail::Dense<X>, Channels...>,
                                  detail::PerChannel<X, detail::Selected<detail::AxesOf<X>, Channels...>, Gain, Bias>>;
  const detail::AsOne<X, Gain, Bias> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Gain, Bias>), __func__, x, gain, bias);
  } else {
    return detail::standardized(x, axial::mean<Except<Channels...>>(x), axial::variance<Except<Channels...>>(x), gain,
                                bias, epsilon);
  }
}

}  // namespace axial

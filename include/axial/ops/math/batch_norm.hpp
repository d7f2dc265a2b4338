#pragma once

#include <axial/ops/math/normalize.hpp>
#include <axial/ops/math/reduce.hpp>

namespace axial {
namespace detail {

/// Checks that each of `Parameters...` holds numbers for the axes `Kept...` of `X`.
template <class X, class Kept, class... Parameters>
using PerChannel =
    FirstError<AllFound<Dense<X>, Kept>, Dense<Parameters>..., Fits<shape_t<Parameters>, ToShape<Kept>>...,
               Alike<X, Parameters...>, OfKind<element_t<X>, fn::Floats>, Dense<X>>;

/// `centered` and `variance` are expressions in the type in which `T` is computed.
template <class T, class Centered, class Variance, class Gain, class Bias>
auto standardized(const Centered& centered, const Variance& variance, const Gain& gain, const Bias& bias,
                  double epsilon) {
  check_epsilon("batch_norm", epsilon);
  const auto factor = axial::eval(axial::rsqrt(variance + epsilon));
  return axial::eval(axial::cast<T>(centered * factor * detail::widened(gain) + detail::widened(bias)));
}

}  // namespace detail

/// `(x - mean) / sqrt(variance + epsilon) * gain + bias`, with stored statistics for each entry of `Channels...`.
template <class... Channels, class X, class Mean, class Variance, class Gain, class Bias, detail::if_operand<Gain> = 0>
auto batch_norm(const X& x, const Mean& mean, const Variance& variance, const Gain& gain, const Bias& bias,
                [[maybe_unused]] double epsilon = 1e-5) {
  using Rule = detail::FirstError<
      detail::Dropped<detail::Dense<X>, Channels...>,
      detail::PerChannel<X, detail::Selected<detail::AxesOf<X>, Channels...>, Mean, Variance, Gain, Bias>>;
  const detail::AsOne<X, Mean, Variance, Gain, Bias> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Mean, Variance, Gain, Bias>), __func__, x, mean,
                                variance, gain, bias);
  } else {
    detail::derive<shape_t<X>>("batch_norm", x.shape(), mean.shape(), variance.shape(), gain.shape(), bias.shape());
    return detail::standardized<element_t<X>>(detail::widened(x) - detail::widened(mean), detail::widened(variance),
                                              gain, bias, epsilon);
  }
}

/// The same with the statistics of the valid entries of `x` itself, over all other axes.
template <class... Channels, class X, class Gain, class Bias, detail::if_shaped<X> = 0>
auto batch_norm(const X& x, const Gain& gain, const Bias& bias, [[maybe_unused]] double epsilon = 1e-5) {
  using Others = detail::Dropped<detail::Dense<X>, Channels...>;
  using Rule = detail::FirstError<Others, detail::Unsharded<Others, detail::AxesOf<Others>>,
                                  detail::PerChannel<X, detail::Selected<detail::AxesOf<X>, Channels...>, Gain, Bias>>;
  const detail::AsOne<X, Gain, Bias> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Gain, Bias>), __func__, x, gain, bias);
  } else {
    detail::derive<shape_t<X>>("batch_norm", x.shape(), gain.shape(), bias.shape());
    const auto moments = detail::moments_of<rules::Reduce<shape_t<X>, Except<Channels...>>>("batch_norm", x);
    return detail::standardized<element_t<X>>(detail::widened(x) - moments.center - moments.rest, moments.spread(),
                                              gain, bias, epsilon);
  }
}

}  // namespace axial

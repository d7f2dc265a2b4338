// Batch normalisation and dropout.
#pragma once

#include <axial/ops/create.hpp>
#include <axial/ops/math/reduce.hpp>
#include <axial/rules/insert.hpp>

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

/// The call without its result. The seed and an entry's named position alone decide whether it is kept.
kernels::DrawMask mask_call(const Dims& dims, double rate, std::uint64_t seed);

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

/// Sets a share `rate` of the entries to 0, and scales the others by `1 / (1 - rate)`. One draw holds all along the
/// axes `Shared...`. The seed and an entry's position decide it, whatever the padding and the order of the axes.
template <class... Shared, class X, detail::if_shaped<X> = 0>
auto dropout(const X& x, [[maybe_unused]] double rate, [[maybe_unused]] std::uint64_t seed) {
  using Drawn = rules::Exclude<detail::Dense<X>, Shared...>;
  using Rule = detail::FirstError<Drawn, detail::OfKind<element_t<X>, detail::fn::Floats>>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else {
    const Drawn shape = detail::derive<Drawn>("dropout", x.shape());
    const auto mask =
        detail::drawn<bool, space_t<X>>("dropout", shape, detail::mask_call(detail::dims(shape), rate, seed));
    return axial::eval(axial::where(axial::lazy(detail::repeated(mask, x.shape())),
                                    axial::lazy(x) * (rate < 1 ? 1 / (1 - rate) : 0), 0));
  }
}

}  // namespace axial

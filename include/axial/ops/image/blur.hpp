#pragma once

#include <axial/ops/create.hpp>
#include <axial/ops/image/direct_windows.hpp>

namespace axial {
namespace detail {

/// The weights of a Gaussian from `-radius` to `radius`, which add up to 1. The tails that are 0 for elements of `type`
/// are left out, as they would turn an infinity into NaN.
std::vector<double> gaussian_weights(double deviation, std::int64_t radius, kernels::Type type);

/// `x` with `weights` slid along `A`, centred.
template <class A, class X>
auto slid_along(const char* operation, const X& x, const std::vector<double>& weights) {
  using T = kernels::Computed<element_t<X>>;
  using Axes = AxesOf<X>;
  auto out = detail::uninitialized<T, space_t<X>>(operation, x.shape());
  std::vector<T> factors(weights.begin(), weights.end());
  kernels::SlideWindows call{};
  call.domain = detail::domain(x.shape());
  call.kind = kernels::Windowing::weighted_sum;
  call.out = detail::operand<Axes>(operation, out);
  call.in = detail::operand<Axes>(operation, x);
  call.weight = {factors.data(), kernel_type<T>, {}};
  kernels::WindowAxis& window = call.windows[call.count++];
  window.axis = axis_position_v<X, A>;
  window.taps = static_cast<std::int64_t>(weights.size());
  window.stride = window.dilation = window.weight_stride = 1;
  window.before = window.after = window.taps / 2;
  window.size = axial::size<A>(x);
  window.lengths = lengths_operand(detail::source_for<Axes>(x.shape()), window.axis);
  Backend<space_t<X>>::run(operation, call, kernels::Known<>{}, x.shape(), out, x, Absent{});
  return out;
}

template <class A, class X>
auto blurred(const X& x, double deviation, std::int64_t radius) {
  const char* const operation = "gaussian_blur_2d";
  const std::vector<double> weights = gaussian_weights(deviation, radius, kernel_type<element_t<X>>);
  if constexpr (takes_image_calls_v<X>) {
    return detail::slid_along<A>(operation, x, weights);
  } else {
    const auto margin = static_cast<std::int64_t>(weights.size() / 2);
    const auto frame = detail::framed<AxesOf<X>>(operation, x, element_t<X>{}, Margins<A>{margin, margin});
    auto out = detail::filled<kernels::Computed<element_t<X>>, space_t<X>>(operation, x.shape(), 0);
    std::int64_t offset = 0;
    for (const double weight : weights) {
      out += detail::widened(detail::view_of(frame, x.shape(), frame.strides(), offset)) * weight;
      offset += frame.strides()[axis_position_v<X, A>];
    }
    return out;
  }
}

}  // namespace detail

/// Blurs along `H` and `W` with a Gaussian of that standard deviation, and zeros outside the image. It reaches `radius`
/// pixels to each side, by default `2 * deviation + 1`.
template <class H, class W, class X, detail::if_shaped<X> = 0>
auto gaussian_blur_2d(const X& image, [[maybe_unused]] double deviation = 1,
                      [[maybe_unused]] std::int64_t radius = -1) {
  using Rule =
      detail::FirstError<detail::AllPresent<detail::Dense<X>, detail::mp_list<H, W>>,
                         rules::Pool<detail::Dense<X>, Windowed<H, 1>>, rules::Pool<detail::Dense<X>, Windowed<W, 1>>,
                         detail::OfKind<element_t<X>, detail::fn::Floats>>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, image);
  } else {
    return detail::narrowed<element_t<X>>(
        detail::blurred<W>(detail::blurred<H>(image, deviation, radius), deviation, radius));
  }
}

}  // namespace axial

// Convolutions. They run on the matrix product unless a space has kernels for them, and cost in proportion to the valid
// entries.
#pragma once

#include <axial/backend/host/resampling.hpp>
#include <axial/ops/create.hpp>
#include <axial/ops/image/direct_windows.hpp>
#include <axial/ops/math/dot.hpp>

namespace axial {
namespace detail {

template <class Result, class X, class Weight, class... Bias>
using Convolving = FirstError<Result, Alike<X, Weight, Bias...>, OfKind<element_t<X>, fn::Numbers>,
                              Fits<Dense<Bias>, Result>..., Result>;

template <class Plan, class X>
inline constexpr bool is_slid_directly_v = mp_empty<mp_append<typename Plan::Summed, typename Plan::Added>>::value&&
    slides_directly_v<X, typename Plan::Windows, false>;

/// Whether the kernel of a depthwise convolution adds the `Bias...` too.
template <class Plan, class X, class Weight, class... Bias>
constexpr bool starts_from_bias() {
  if constexpr (sizeof...(Bias) == 1 && takes_image_calls_v<X> && ((is_tensor_v<Bias> || is_view_v<Bias>)&&...))
    return is_slid_directly_v<Plan, X> && (mp_empty<Without<AxesOf<Bias>, AxesOf<Weight>>>::value && ...);
  else
    return false;
}

template <class Plan, class X, class Weight>
auto convolved_by_patches(const X& x, const Weight& weight, bool holds_short_floats) {
  const char* const operation = "conv";
  using S = typename Plan::type;
  using T = element_t<X>;
  using Summed = Within<AxesOf<X>, typename Plan::Summed>;
  using Slid = Within<AxesOf<X>, typename Plan::Plan::Slid>;
  // With the summed axes innermost, the product reads the windows where they lie.
  using Order =
      mp_if<mp_empty<Summed>, AxesOf<X>, mp_append<Without<AxesOf<X>, mp_append<Slid, Summed>>, Slid, Summed>>;
  const auto patches =
      detail::patches_of<Order, AxesOf<typename Plan::Operand>>(operation, x, T{}, typename Plan::Windows{});
  if constexpr (mp_empty<mp_append<Summed, typename Plan::Added>>::value) {
    // There is no matrix in a depthwise convolution.
    auto out = detail::filled<kernels::Computed<T>, space_t<X>>(
        operation, detail::derive<S>(operation, patches.shape(), weight.shape()), 0);
    detail::for_each_tap<typename Plan::Plan::Taps>(
        operation, patches, weight, [&](const auto& tap, const auto& factor) {
          out += detail::widened(detail::repeated(tap, out.shape())) * detail::widened(factor);
        });
    return detail::narrowed<T>(std::move(out));
  } else {
    return detail::contracted<S>(operation, patches, weight, holds_short_floats);
  }
}

template <class Plan, class X, class Weight>
TensorLike<X, typename Plan::type> convolved(const X& x, const Weight& weight,
                                             [[maybe_unused]] bool holds_short_floats = false) {
  [[maybe_unused]] const char* const operation = "conv";
  using S = typename Plan::type;
  using Outs = typename Plan::Plan::Outs;
  using Windows = typename Plan::Windows;
  if constexpr (is_slid_directly_v<Plan, X>) {
    return detail::slid<kernels::Windowing::weighted_sum, S, Outs>(operation, x, weight, Absent{}, Windows{});
  } else {
    if constexpr (has_fused_calls_v<space_t<X>> && is_float_v<element_t<X>> &&
                  mp_size<Windows>::value <= kernels::most_windows) {
      using Axes = Union<Outs, Without<AxesOf<Weight>, typename Plan::Plan::Taps>>;
      const auto all =
          detail::joint<Axes>(operation, detail::slid_shape<Outs>(operation, x, Windows{}), weight.shape());
      auto out = detail::uninitialized<element_t<X>, space_t<X>>(operation, detail::derive<S>(operation, all));
      const kernels::Convolve call{detail::over_windows<Outs>(operation, all, out, x, weight, Windows{}),
                                   axis_set<Axes, AxesOf<S>>, axis_set<Axes, Outs>, axis_set<Axes, AxesOf<Weight>>,
                                   holds_short_floats};
      if (Backend<space_t<X>>::run(operation, call, kernels::Known<>{}, all, out, x, weight)) return out;
    }
    return detail::convolved_by_patches<Plan>(x, weight, holds_short_floats);
  }
}

/// Adds up the `products` of each position and tap where their windows overlap.
template <class S, class Products, class... Ws>
TensorLike<Products, S> overlapped(const char* operation, const Products& products, mp_list<Ws...> /*windows*/) {
  using Taps = mp_list<typename WindowOf<Ws>::Taps...>;
  using Slid = mp_list<typename WindowOf<Ws>::Axis...>;
  using From = ToShape<Without<AxesOf<Products>, Taps>>;
  using Wide = Renamed<AxesOf<From>, Slid, mp_list<Extended<typename WindowOf<Ws>::Axis>...>>;
  using Spread = Renamed<AxesOf<From>, Slid, mp_list<typename WindowOf<Ws>::Transposed...>>;
  const From from = detail::derive<From>(operation, products.shape());
  S shape = detail::scaled_shape<S, Spread>(
      operation, from,
      {{axis_position_v<From, typename WindowOf<Ws>::Axis>, WindowOf<Ws>::slide.stride, WindowOf<Ws>::added, 1}...});
  if constexpr (std::is_same_v<space_t<Products>, Host> && std::is_floating_point_v<element_t<Products>> &&
                sizeof...(Ws) <= kernels::most_windows) {
    using Axes = AxesOf<S>;
    using Spreading = Renamed<AxesOf<Products>, Slid, mp_list<typename WindowOf<Ws>::Transposed...>>;
    const Source source{detail::dims(products.shape()), Places<Spreading, Axes>::value};
    auto out = detail::uninitialized<element_t<Products>, Host>(operation, shape);
    kernels::cpu::OverlapAdd call{};
    call.domain = detail::domain(shape);
    call.out = detail::operand<Axes>(operation, out);
    call.in = detail::operand(operation, products, source);
    ((call.windows[call.count] = detail::window_axis<Axes, Ws>(products, source, products),
      call.windows[call.count++].axis = place_of<Axes, typename WindowOf<Ws>::Transposed>),
     ...);
    if (kernels::cpu::run(call)) return out;
  }
  // The sums have room for every window, and for all of the result.
  const auto room = [](int axis, const Slide& slide, std::int64_t added) {
    const std::int64_t needed = slide.before + added;
    return Scaling{axis, slide.stride, needed > slide.reach() ? needed : slide.reach(), 1};
  };
  auto sums = detail::filled<element_t<Products>, space_t<Products>>(
      operation,
      detail::scaled_shape<ToShape<Wide>, Wide>(
          operation, from,
          {room(axis_position_v<From, typename WindowOf<Ws>::Axis>, WindowOf<Ws>::slide, WindowOf<Ws>::added)...}),
      0);
  using Names = Renamed<AxesOf<Products>, Slid, mp_list<Extended<typename WindowOf<Ws>::Axis>...>>;
  auto strides = detail::strides_for<ToShape<Names>>(sums);
  std::int64_t first = 0;
  const auto slide = [&](int axis, int taps, const Slide& numbers) {
    first += numbers.before * strides.data()[axis];
    strides.data()[taps] = strides.data()[axis] * numbers.dilation;
    strides.data()[axis] *= numbers.stride;
  };
  (slide(axis_position_v<Products, typename WindowOf<Ws>::Axis>, axis_position_v<Products, typename WindowOf<Ws>::Taps>,
         WindowOf<Ws>::slide),
   ...);
  detail::for_each_tap<Taps>(operation, detail::view_of(sums, products.shape(), strides), products,
                             [](const auto& sum, const auto& tap) { sum += tap; });

  return axial::cast<element_t<Products>>(detail::view_of(
      sums, std::move(shape), detail::strides_for<ToShape<Renamed<AxesOf<S>, Spread, Wide>>>(sums), first));
}

template <class Plan, class X, class Weight>
auto deconvolved(const X& x, const Weight& weight, bool holds_short_floats = false) {
  const char* const operation = "conv_transpose";
  using Operand = typename Plan::Operand;
  const auto input = detail::view_of(x, detail::scaled_shape<Operand, AxesOf<Operand>>(operation, x.shape(), {}),
                                     detail::strides_of(x));
  return detail::overlapped<typename Plan::Transposed>(
      operation, detail::contracted<typename Plan::Products>(operation, input, weight, holds_short_floats),
      typename Plan::Windows{});
}

/// `sums` of `float`, and the biases, rounded once to the 16-bit `T`.
template <class T, class Sums, class... Bias>
auto biased(const Sums& sums, const Bias&... bias) {
  return axial::eval(axial::cast<T>((axial::lazy(sums) + ... + detail::widened(bias))));
}

}  // namespace detail

/// Slides `weight` over `x`, as in `conv<In, Sliding<Time, Taps, 2, SamePadding>>(x, weight, bias)`. Each sequence has
/// zeros past its own ends. The named axes and the taps are summed, and the weight's own axes take the place of the
/// first named one. Other shared axes are groups. A weight whose output is `In` too has its input as `Prime<In>`.
/// With `SlidingSame` or `SlidingCausal`, the axis that is slid along keeps its name.
template <class... Named, class X, class Weight, class... Bias, detail::if_operand<X, Weight> = 0>
auto conv(const X& x, const Weight& weight, const Bias&... bias) {
  using Plan = detail::ConvImpl<detail::Dense<X>, detail::Dense<Weight>, Named...>;
  using Rule = detail::Convolving<typename Plan::type, X, Weight, Bias...>;
  const detail::AsOne<X, Weight, Bias...> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Weight, Bias...>), __func__, x, weight, bias...);
  else if constexpr (detail::starts_from_bias<Plan, X, Weight, Bias...>())
    return detail::slid<detail::kernels::Windowing::weighted_sum, Rule, typename Plan::Plan::Outs>(
        "conv", x, weight, bias..., typename Plan::Windows{});
  else if constexpr (sizeof...(Bias) > 0 && detail::kernels::is_short_float(detail::kernel_type<element_t<X>>))
    return detail::biased<element_t<X>>(
        detail::convolved<Plan>(axial::cast<float>(x), axial::cast<float>(weight), true), bias...);
  else
    return (detail::convolved<Plan>(x, weight) + ... + bias);
}

/// The adjoint of `conv`: each entry spreads over its window. A length `n` becomes `(n - 1) * Stride` plus the window's
/// reach, less the padding, of which `After` may be negative. With `SamePadding` it becomes `n * Stride`.
template <class... Named, class X, class Weight, class... Bias, detail::if_operand<X, Weight> = 0>
auto conv_transpose(const X& x, const Weight& weight, const Bias&... bias) {
  using Plan = detail::ConvImpl<detail::Dense<X>, detail::Dense<Weight>, Named...>;
  using Rule = detail::Convolving<typename Plan::Transposed, X, Weight, Bias...>;
  const detail::AsOne<X, Weight, Bias...> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Weight, Bias...>), __func__, x, weight, bias...);
  else if constexpr (detail::kernels::is_short_float(detail::kernel_type<element_t<X>>))
    return detail::biased<element_t<X>>(
        detail::deconvolved<Plan>(axial::cast<float>(x), axial::cast<float>(weight), true), bias...);
  else
    return (detail::deconvolved<Plan>(x, weight) + ... + bias);
}

}  // namespace axial

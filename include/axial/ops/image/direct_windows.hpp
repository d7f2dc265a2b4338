// Operations on windows in a space that has kernels for them, and so needs no copy with margins.
#pragma once

#include <axial/ops/image/patches.hpp>
#include <axial/ops/index/gather.hpp>

namespace axial::detail {

template <class X>
inline constexpr bool takes_image_calls_v = has_image_calls_v<space_t<X>>&& is_float_v<element_t<X>>;

/// Whether the space of `X` slides the list of `Windows` itself. One thread takes a whole window, so large ones are
/// left to the reductions, where there is one to leave them to.
template <class X, class Windows, bool IsPool>
inline constexpr bool slides_directly_v = false;
template <class X, class... Ws, bool IsPool>
inline constexpr bool slides_directly_v<X, mp_list<Ws...>, IsPool> =
    (has_fused_calls_v<space_t<X>> || takes_image_calls_v<X>)&&sizeof...(Ws) <= kernels::most_windows &&
    ((WindowOf<Ws>::slide.kernel * ...) <= 256 || (takes_image_calls_v<X> && !IsPool));

/// The shape of `x` with the windows' positions in the place of their axes. All its axes are called `Outs` there.
template <class Outs, class X, class... Ws>
ToShape<Outs> slid_shape(const char* operation, const X& x, mp_list<Ws...> /*windows*/) {
  return detail::scaled_shape<ToShape<Outs>, Outs>(
      operation, x.shape(), {window_count(axis_position_v<X, typename WindowOf<Ws>::Axis>, WindowOf<Ws>::slide)...});
}

template <class Axes, class W, class X, class Weight>
kernels::WindowAxis window_axis(const X& x, const Source& from, [[maybe_unused]] const Weight& weight) {
  using A = typename WindowOf<W>::Axis;
  constexpr Slide slide = WindowOf<W>::slide;
  kernels::WindowAxis axis;
  axis.axis = place_of<Axes, typename WindowOf<W>::Out>;
  axis.taps = slide.kernel;
  axis.stride = slide.stride;
  axis.dilation = slide.dilation;
  axis.before = slide.before;
  axis.after = slide.after - slide.overhang;
  axis.stays_inside = slide.after == 0;
  axis.size = axial::size<A>(x);
  axis.lengths = lengths_operand(from, axis_position_v<X, A>);
  axis.weight_stride = 0;
  if constexpr (is_operand_v<Weight>)
    axis.weight_stride = detail::strides_of(weight)[axis_position_v<Weight, typename WindowOf<W>::Taps>];
  return axis;
}

/// The common part of the calls over `all`. `weight` may be absent.
template <class Outs, class Axes, class Out, class X, class Weight, class... Ws>
kernels::OverWindows over_windows(const char* operation, const Extents<Axes>& all, const Out& out, const X& x,
                                  const Weight& weight, mp_list<Ws...> /*windows*/) {
  const Source from{detail::dims(x.shape()), Places<Outs, Axes>::value};
  kernels::OverWindows call{};
  call.domain = detail::domain(all);
  ((call.windows[call.count++] = detail::window_axis<Axes, Ws>(x, from, weight)), ...);
  call.out = detail::operand<Axes>(operation, out);
  call.in = detail::operand(operation, x, from);
  call.weight = detail::operand<Axes>(operation, weight);
  return call;
}

/// A depthwise convolution, or a pool if `weight` is absent.
template <kernels::Windowing Kind, class S, class Outs, class X, class Weight, class Bias, class... Ws>
TensorLike<X, S> slid(const char* operation, const X& x, const Weight& weight, const Bias& bias, mp_list<Ws...> windows,
                      bool counts_all = false) {
  auto out = detail::uninitialized<element_t<X>, space_t<X>>(
      operation,
      detail::derive<S>(operation, detail::slid_shape<Outs>(operation, x, windows), weight.shape(), bias.shape()));
  const kernels::SlideWindows call{detail::over_windows<Outs>(operation, out.shape(), out, x, weight, windows),
                                   counts_all, Kind, detail::operand<AxesOf<S>>(operation, bias)};
  using Known = kernels::KnownTypes<
      kernels::Known<Kind, axis_position_v<X, typename WindowOf<Ws>::Axis>...>,
      kernels::KnownWindow<axis_position_v<S, typename WindowOf<Ws>::Out>, WindowOf<Ws>::slide.kernel,
                           WindowOf<Ws>::slide.stride, WindowOf<Ws>::slide.dilation, WindowOf<Ws>::slide.before,
                           is_ragged_v<typename WindowOf<Ws>::Axis>>...>;
  Backend<space_t<X>>::run(operation, call, Known{}, out.shape(), out, x, weight);
  return out;
}

/// `x`, whose last axis has its channels, convolved with a `packed` filter. The last axis of `S` is that of `outputs`.
template <class S, class X, class Outputs, class... Ws>
TensorLike<X, S> filtered(const char* operation, const X& x, const Outputs& outputs, const kernels::Weight& packed,
                          kernels::Activation activation, mp_list<Ws...> windows) {
  using T = kernels::Computed<element_t<X>>;
  using Outs = mp_pop_back<AxesOf<S>>;
  using Pixels = ToShape<mp_pop_back<AxesOf<X>>>;
  const auto apply = [&](const auto& in) {
    const auto pixels =
        detail::view_of(in, detail::derive<Pixels>(operation, in.shape()), detail::strides_for<Pixels>(in));
    const auto all = detail::slid_shape<Outs>(operation, pixels, windows);
    auto out = detail::uninitialized<T, space_t<X>>(operation, detail::derive<S>(operation, all, outputs));
    const kernels::ApplyFilter call{detail::over_windows<Outs>(operation, all, out, pixels, Absent{}, windows),
                                    activation, packed.get()};
    Backend<space_t<X>>::run(operation, call, kernels::Known<>{}, all, out, in);
    return detail::narrowed<element_t<X>>(std::move(out));
  };
  if constexpr (std::is_same_v<T, element_t<X>>) {
    if (detail::strides_of(x)[rank_v<X> - 1] == 1) return apply(x);
  }
  return apply(axial::cast<T>(x));
}

}  // namespace axial::detail

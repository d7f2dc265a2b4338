// Pooling over windows.
#pragma once

#include <axial/ops/create.hpp>
#include <axial/ops/image/direct_windows.hpp>

namespace axial {

/// What `avg_pool` divides by: the entries of the sequence in a window, or those and the padding.
enum class PoolCount : std::uint8_t { valid, window };

namespace detail {

template <class X, class Kind, class... Ws>
using Pooling = FirstError<rules::Pool<Dense<X>, Ws...>, OfKind<element_t<X>, Kind>, rules::Pool<Dense<X>, Ws...>>;

/// The result has elements of `T`.
template <kernels::Reduction Kind, class T, class... Ws, class X>
auto pooled(const char* operation, const X& x, element_t<X> filler) {
  return detail::reduced<rules::Pool<shape_t<X>, Ws...>, T, Kind>(
      operation, detail::patches_of<AxesOf<X>, AxesOf<X>>(operation, x, filler, mp_list<SlidingOf<Ws>...>{}));
}

/// How many taps of each window over the shape `whole` count, on the host. The result has only the axes that this
/// varies over.
template <class Real, class Whole, class... Ws>
auto counted_taps(const char* operation, const Whole& whole, PoolCount count, mp_list<Ws...> windows) {
  using S =
      ToShape<Within<AxesOf<Whole>, mp_append<AxesOf<rules::SequenceMask<Whole, typename WindowOf<Ws>::Axis>>...>>>;
  using Wide =
      Renamed<AxesOf<S>, mp_list<typename WindowOf<Ws>::Axis...>, mp_list<Extended<typename WindowOf<Ws>::Axis>...>>;
  const S shape = detail::derive<S>(operation, whole);
  // Ones stand for what counts, and zeros for the rest of the margins.
  const std::int64_t pads = count == PoolCount::window ? 1 : 0;
  const auto before = [&](const Slide& slide) { return pads * slide.before; };
  const auto after = [&](const Slide& slide) { return pads * (slide.after - slide.overhang); };
  const auto ones = detail::filled<Real, Host>(
      operation,
      detail::scaled_shape<ToShape<Wide>, Wide>(operation, shape,
                                                {{axis_position_v<S, typename WindowOf<Ws>::Axis>, 1,
                                                  before(WindowOf<Ws>::slide) + after(WindowOf<Ws>::slide), 1}...}),
      1);
  const auto frame = detail::framed<Wide>(
      operation, ones, 0,
      Margins<Extended<typename WindowOf<Ws>::Axis>>{WindowOf<Ws>::slide.before - before(WindowOf<Ws>::slide),
                                                     WindowOf<Ws>::slide.after - after(WindowOf<Ws>::slide)}...);
  return detail::reduced<ToShape<typename WindowsImpl<S, mp_list<Ws...>>::Outs>, Real, kernels::Reduction::sum>(
      operation, detail::windows_in<AxesOf<S>>(operation, detail::view_of(frame, shape, frame.strides()), windows));
}

template <class X, class... Ws>
inline constexpr bool pools_directly_v = slides_directly_v<X, mp_list<SlidingOf<Ws>...>, true>;

template <kernels::Windowing Kind, class... Ws, class X>
auto pooled_directly(const char* operation, const X& x, bool counts_all) {
  using S = rules::Pool<shape_t<X>, Ws...>;
  return detail::slid<Kind, S, AxesOf<S>>(operation, x, Absent{}, Absent{}, mp_list<SlidingOf<Ws>...>{}, counts_all);
}

template <class T>
T lowest_element() {
  if constexpr (is_float_v<T>)
    return static_cast<T>(scalar_math::minus_infinity);
  else
    return std::numeric_limits<T>::lowest();
}

}  // namespace detail

/// The largest entry of each window, as in `max_pool<Windowed<Height, 2, 2>, Windowed<Width, 2, 2>>(x)`. What lies past
/// the ends of a sequence does not count, and the largest of nothing is as for `max`.
template <class... Windows, class X, detail::if_shaped<X> = 0>
auto max_pool(const X& x) {
  using Rule = detail::Pooling<X, detail::fn::Numbers, Windows...>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else if constexpr (detail::pools_directly_v<X, Windows...>) {
    return detail::pooled_directly<detail::kernels::Windowing::max, Windows...>("max_pool", x, false);
  } else {
    return detail::pooled<detail::kernels::Reduction::max, element_t<X>, Windows...>(
        "max_pool", x, detail::lowest_element<element_t<X>>());
  }
}

/// The mean of each window. With `PoolCount::window`, the padding counts as zeros. What a `CeilPadding` adds to it
/// never counts.
template <class... Windows, class X, detail::if_shaped<X> = 0>
auto avg_pool([[maybe_unused]] const X& x, [[maybe_unused]] PoolCount count = PoolCount::valid) {
  using Rule = detail::Pooling<X, detail::fn::Floats, Windows...>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else if constexpr (detail::pools_directly_v<X, Windows...>) {
    return detail::pooled_directly<detail::kernels::Windowing::mean, Windows...>("avg_pool", x,
                                                                                 count == PoolCount::window);
  } else {
    using namespace detail;
    const char* const operation = "avg_pool";
    using T = element_t<X>;
    using Real = kernels::Computed<T>;
    auto means = detail::pooled<kernels::Reduction::mean, Real, Windows...>(operation, x, T{});
    if constexpr (((WindowOf<SlidingOf<Windows>>::slide.before + WindowOf<SlidingOf<Windows>>::slide.after > 0) ||
                   ...)) {
      if (count == PoolCount::valid || ((WindowOf<SlidingOf<Windows>>::slide.overhang > 0) || ...)) {
        constexpr std::int64_t taps = (WindowOf<SlidingOf<Windows>>::slide.kernel * ...);
        const auto counts = detail::counted_taps<Real>(operation, x.shape(), count, mp_list<SlidingOf<Windows>...>{});
        means *= detail::send<space_t<X>>(axial::eval(taps / axial::maximum(axial::lazy(counts), 1)));
      }
    }
    return detail::narrowed<T>(std::move(means));
  }
}

}  // namespace axial

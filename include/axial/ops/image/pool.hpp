// Pooling over windows.
#pragma once

#include <axial/ops/create.hpp>
#include <axial/ops/image/direct_windows.hpp>

namespace axial {

/// What `avg_pool` divides by: the entries of the sequence in a window, or all its positions.
enum class PoolCount : std::uint8_t { valid, window };

namespace detail {

template <class X, class Kind, class... Ws>
using Pooling = FirstError<rules::Pool<Dense<X>, Ws...>, OfKind<element_t<X>, Kind>, rules::Pool<Dense<X>, Ws...>>;

template <kernels::Reduction Kind, class... Ws, class X>
TensorLike<X, rules::Pool<shape_t<X>, Ws...>> pooled(const char* operation, const X& x, element_t<X> filler) {
  return detail::reduced<rules::Pool<shape_t<X>, Ws...>, element_t<X>, Kind>(
      operation, detail::patches_of<AxesOf<X>, AxesOf<X>>(operation, x, filler, mp_list<SlidingOf<Ws>...>{}));
}

template <class X, class... Ws>
inline constexpr bool pools_directly_v = slides_directly_v<space_t<X>, mp_list<SlidingOf<Ws>...>>;

template <kernels::Windowing Kind, class... Ws, class X>
auto pooled_directly(const char* operation, const X& x, bool counts_all) {
  using S = rules::Pool<shape_t<X>, Ws...>;
  return detail::slid<Kind, S, AxesOf<S>>(operation, x, Absent{}, mp_list<SlidingOf<Ws>...>{}, counts_all);
}

template <class T>
T lowest_element() {
  if constexpr (is_float_v<T>)
    return static_cast<T>(-std::numeric_limits<float>::infinity());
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
    return detail::pooled<detail::kernels::Reduction::max, Windows...>("max_pool", x,
                                                                       detail::lowest_element<element_t<X>>());
  }
}

/// The mean of each window. With `PoolCount::window`, the positions past the ends of a sequence count as zeros.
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
    auto means = detail::pooled<kernels::Reduction::mean, Windows...>(operation, x, T{});
    if constexpr (((WindowOf<SlidingOf<Windows>>::slide.before + WindowOf<SlidingOf<Windows>>::slide.after > 0) ||
                   ...)) {
      if (count == PoolCount::window) return means;
      using Slid = ToShape<
          Within<AxesOf<X>,
                 mp_append<AxesOf<rules::SequenceMask<shape_t<X>, typename WindowOf<SlidingOf<Windows>>::Axis>>...>>>;
      const auto ones =
          detail::filled<kernels::Computed<T>, Host>(operation, detail::derive<Slid>(operation, x.shape()), 1);
      const auto share = axial::lazy(
          detail::send<space_t<X>>(detail::pooled<kernels::Reduction::mean, Windows...>(operation, ones, 0)));
      axial::assign(means, axial::cast<T>(detail::widened(means) / axial::where(share == 0, 1, share)));
    }
    return means;
  }
}

}  // namespace axial

#pragma once

#include <axial/ops/index/pick.hpp>

namespace axial {
namespace detail {

template <class A, class To, class X>
auto tiled(const X& x, std::int64_t repeats) {
  using Plan = Picking<shape_t<X>, A, To>;
  extended_size("tile", detail::dims(x.shape()), Plan::axis, repeats, 0, 0);
  return Plan::take("tile", x, Pattern{Pattern::circular, repeats});
}

}  // namespace detail

/// Each sequence `Repeats` times in a row, along `Affine<A, Repeats, 0>`.
template <class A, int Repeats, class X, detail::if_shaped<X> = 0>
auto tile(const X& x) {
  using Rule = rules::Tile<detail::Dense<X>, A, Repeats>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::tiled<A, rules::AffineOf<A, Repeats, 0>>(x, Repeats);
}

/// The same along a run-time axis, which keeps its name.
template <class A, class X, detail::if_shaped<X> = 0>
auto tile(const X& x, [[maybe_unused]] std::int64_t repeats) {
  using Rule = rules::ResizeAtRunTime<detail::Dense<X>, A>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::tiled<A, A>(x, repeats);
}

}  // namespace axial

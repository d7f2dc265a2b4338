// Running sums.
#pragma once

#include <axial/backend/host/scan.hpp>
#include <axial/ops/sequence/lengths.hpp>

namespace axial {

/// Which entries a running sum includes.
enum class Running : std::uint8_t { inclusive, exclusive, reversed, reversed_exclusive };

namespace detail {

template <class A, class X>
TensorLike<X, shape_t<X>> scanned(const X& x, Running which) {
  constexpr int axis = axis_position_v<X, A>;
  auto out = detail::uninitialized<element_t<X>, space_t<X>>("cumsum", x.shape());
  kernels::Scan call;
  call.domain = detail::domain(x.shape());
  call.axis = axis;
  call.exclusive = which == Running::exclusive || which == Running::reversed_exclusive;
  call.reversed = which == Running::reversed || which == Running::reversed_exclusive;
  call.out = detail::operand<AxesOf<X>>("cumsum", out);
  call.in = detail::operand<AxesOf<X>>("cumsum", x);
  if constexpr (std::is_same_v<space_t<X>, Host>)
    kernels::cpu::scan_into_new(call);
  else
    Backend<space_t<X>>::run("cumsum", call, kernels::Known<axis>{}, x.shape(), out, x);
  return out;
}

template <class A, class X, class... Children>
TensorLike<X, shape_t<X>> scanned(const X& x, Running which, mp_list<Children...> /*children*/) {
  if constexpr (sizeof...(Children) == 0) {
    return detail::scanned<A>(x, which);
  } else {
    // Along a parent, the padding lies between valid entries, and zeros stand for it.
    return detail::reshaped(detail::scanned<A>(axial::fill_padding<Children...>(x, 0), which), x.shape(), {});
  }
}

}  // namespace detail

/// The running sum along `A`, within each sequence. Floats are added as doubles, and integers wrap around.
template <class A, class X, detail::if_shaped<X> = 0>
auto cumsum(const X& x, [[maybe_unused]] Running which = Running::inclusive) {
  using Rule =
      detail::FirstError<detail::Present<detail::Dense<X>, A>, detail::OfKind<element_t<X>, detail::fn::Numbers>>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::scanned<A>(x, which, detail::ChildrenOf<shape_t<X>, A>{});
}

}  // namespace axial

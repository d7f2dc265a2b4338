#pragma once

#include <axial/ops/index/pick.hpp>

namespace axial {
namespace detail {

Pattern reversed_picks(std::vector<std::int64_t> lengths);

}  // namespace detail

/// Each sequence along `A` backwards, within its own length.
template <class A, class X, detail::if_shaped<X> = 0>
auto reverse(const X& x) {
  using Rule = rules::Resize<detail::Dense<X>, A, A>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else {
    using Plan = detail::Picking<Rule, A, A>;
    return Plan::take_unlisted("reverse", x, detail::reversed_picks(Plan::lengths(x.shape())), axial::size<A>(x));
  }
}

}  // namespace axial

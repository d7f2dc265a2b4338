#pragma once

#include <axial/ops/index/pick.hpp>

namespace axial {

/// Each sequence along `A` backwards, within its own length.
template <class A, class X, detail::if_shaped<X> = 0>
auto reverse(const X& x) {
  using Rule = rules::Resize<detail::Dense<X>, A, A>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::Picking<Rule, A, A>::take("reverse", x, detail::Pattern{detail::Pattern::reversed});
}

}  // namespace axial

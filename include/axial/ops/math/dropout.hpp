#pragma once

#include <axial/ops/create.hpp>
#include <axial/ops/math/reduce.hpp>
#include <axial/rules/insert.hpp>

namespace axial {
namespace detail {

/// The call without its result. The seed and an entry's named position alone decide whether it is kept.
kernels::DrawMask mask_call(const Dims& dims, double rate, std::uint64_t seed);

/// `x` under the mask with that `shape` which the `call` draws.
template <class X, class S>
auto dropped(const char* operation, const X& x, const S& shape, const kernels::DrawMask& call) {
  const auto mask = detail::drawn<bool, space_t<X>>(operation, shape, call);
  return axial::eval(axial::where(axial::lazy(detail::repeated(mask, x.shape())),
                                  axial::lazy(x) * (call.rate < 1 ? 1 / (1 - call.rate) : 0), 0));
}

}  // namespace detail

/// Sets a share `rate` of the entries to 0, and scales the others by `1 / (1 - rate)`. One draw holds all along the
/// axes `Shared...`. The seed and an entry's position decide it, whatever the padding and the order of the axes.
template <class... Shared, class X, detail::if_shaped<X> = 0>
auto dropout(const X& x, [[maybe_unused]] double rate, [[maybe_unused]] std::uint64_t seed) {
  using Drawn = typename detail::ExcludeImpl<detail::Dense<X>, Shared...>::Sizes;
  using Rule = detail::FirstError<Drawn, detail::Unsharded<Drawn, detail::AxesOf<Drawn>>,
                                  detail::OfKind<element_t<X>, detail::fn::Floats>>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else {
    const Drawn shape = detail::derive<Drawn>("dropout", x.shape());
    return detail::dropped("dropout", x, shape, detail::mask_call(detail::dims(shape), rate, seed));
  }
}

}  // namespace axial

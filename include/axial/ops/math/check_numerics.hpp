#pragma once

#include <axial/ops/math/reduce.hpp>
#include <axial/tensor/transfer.hpp>
#include <cmath>
#include <string_view>

namespace axial {

/// Throws `Error` if a valid entry is NaN or infinite; the message calls the tensor `name`. Gives a view of `x`, or a
/// tensor for an rvalue tensor.
template <class X, detail::if_shaped<X> = 0>
auto check_numerics(X&& x, [[maybe_unused]] std::string_view name = "the tensor") {
  using Rule = detail::FirstError<detail::Dense<X>, detail::OfKind<element_t<X>, detail::fn::Floats>>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else {
    const auto is_finite = axial::eval(axial::abs(axial::lazy(x)) < std::numeric_limits<float>::infinity());
    if (!detail::is_traced_v<space_t<X>> && !axial::item(axial::all<AllAxes>(is_finite))) {
      std::int64_t nans = 0;
      std::int64_t infinities = 0;
      for (const auto value : axial::to_vector(x)) {
        nans += std::isnan(static_cast<double>(value)) ? 1 : 0;
        infinities += std::isinf(static_cast<double>(value)) ? 1 : 0;
      }
      detail::fail<Error>("check_numerics", {std::string(name).c_str(), " ", axial::to_string(x.shape()).c_str(),
                                             " holds ", nans, " NaN and ", infinities, " infinite entries"});
    }
    return detail::reshaped(std::forward<X>(x), x.shape(), detail::strides_of(x));
  }
}

}  // namespace axial

#pragma once

#include <axial/ops/math/reduce.hpp>
#include <axial/tensor/transfer.hpp>
#include <string_view>

namespace axial {
namespace detail {

// These are compiled apart, where a user's -ffast-math cannot assume the answer.
bool is_finite(kernels::Type type, const void* element);
/// Throws if one of the elements is NaN or infinite.
void check_finite(std::string_view name, const Dims& dims, kernels::Type type, const void* elements);

}  // namespace detail

/// Throws `Error` if a valid entry is NaN or infinite; the message calls the tensor `name`. Gives a view of `x`, or a
/// tensor for an rvalue tensor.
template <class X, detail::if_shaped<X> = 0>
auto check_numerics(X&& x, [[maybe_unused]] std::string_view name = "the tensor") {
  using Rule = detail::FirstError<detail::Dense<X>, detail::OfKind<element_t<X>, detail::fn::Floats>>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else {
    constexpr auto type = detail::kernel_type<element_t<X>>;
    const auto largest = detail::reduced<Shape<>, element_t<X>, detail::kernels::Reduction::max>("max", axial::abs(x));
    if (!detail::is_traced_v<space_t<X>> && !detail::is_finite(type, axial::to_vector(largest).data()))
      detail::check_finite(name, detail::dims(x.shape()), type, axial::to_vector(x).data());
    return detail::reshaped(std::forward<X>(x), x.shape(), detail::strides_of(x));
  }
}

}  // namespace axial

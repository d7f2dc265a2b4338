// Tensors as text.
#pragma once

#include <axial/shape/print.hpp>
#include <axial/tensor/transfer.hpp>

namespace axial {
namespace detail {

std::string describe_elements(const Dims& dims, const void* data, kernels::Type type, int precision);

/// ops/math/expression.hpp specialises it.
template <class X>
inline constexpr bool is_expression_v = false;

}  // namespace detail

/// The element type and the shape, as in `float[Batch=2, Hidden:256]`. For a shape, only that. An expression is not
/// run.
template <class X, detail::if_shaped<X> = 0>
std::string get_description([[maybe_unused]] const X& x) {
  using T = element_t<X>;
  if constexpr (is_error_v<shape_t<X>> && !detail::is_expression_v<X>)
    return std::string(sizeof(shape_t<X>), ' ');
  else if constexpr (detail::is_shape_v<X>)
    return axial::to_string(x);
  else
    return detail::element_name<T>() + axial::to_string(x.shape());
}

/// Prints the element type, the shape, and the elements with zeros for padding. A large tensor is abridged.
template <class Traits, class X, detail::if_operand<X> = 0>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, [[maybe_unused]] const X& x) {
  using Rule = detail::Dense<X>;
  if constexpr (detail::is_expression_v<X>) {
    // Printing must not add an operation to a graph.
    if constexpr (detail::is_traced_v<space_t<X>>)
      return out << axial::get_description(x);
    else
      return out << eval(x);  // The header of expressions has that.
  } else if constexpr (is_error_v<Rule>) {
    (void)sizeof(Rule);
    return out;
  } else if constexpr (detail::is_traced_v<X>) {
    return out << axial::get_description(x);
  } else {
    using T = element_t<X>;
    const auto dense = detail::zero_padded("print", x);
    return out << axial::get_description(x) + '\n' +
                      detail::describe_elements(detail::dims(x.shape()), dense.data(), detail::kernel_type<T>,
                                                static_cast<int>(out.precision()));
  }
}

}  // namespace axial

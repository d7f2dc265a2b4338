// Names for the tensors of a model in its picture.
#pragma once

#include <axial/tensor/tensor.hpp>

namespace axial {

/// Gives `x` back. In a graph, its node has that name.
template <class X, detail::if_operand<X> = 0>
X named([[maybe_unused]] std::string_view name, X&& x) {
  if constexpr (detail::is_traced_v<detail::Plain<X>> &&
                (detail::is_tensor_v<detail::Plain<X>> || detail::is_view_v<detail::Plain<X>>))
    detail::trace::set_name(detail::Access::storage(x), name);
  return std::forward<X>(x);
}

}  // namespace axial

// The elements of a packed weight where they lie, for arithmetic that does not depend on their order.
#pragma once

#include <axial/backend/calls.hpp>

namespace axial::detail::kernels::cpu {

/// Weights of equal sizes that are multiplied in one type have their elements in one order.
struct PanelElements {
  /// Null unless they are kept in the type in which they are multiplied.
  void* weight;
  /// It includes the zeros that fill the last panel.
  std::int64_t weight_count;
  /// Null if there is none.
  void* bias;
};

/// `packed` is what a `Weight` points to, and is not quantised. Only its sole owner may write the elements.
PanelElements elements_of(const void* packed);

/// A copy of `packed` in the type in which it is multiplied. It has the bias of `biased`, or one of zeros.
Weight widened_copy(const void* packed, const void* biased);

}  // namespace axial::detail::kernels::cpu

// Names for the parts of a model in its picture.
#pragma once

#include <axial/tensor/tensor.hpp>

namespace axial {

/// While it lives, what this thread records belongs to a part with this name. It changes no result, in any space.
class NameScope {
 public:
  explicit NameScope(std::string_view name);
  NameScope(const NameScope&) = delete;
  NameScope& operator=(const NameScope&) = delete;
  ~NameScope();

 private:
  std::shared_ptr<detail::trace::Recording> recording_;
  int enclosing_ = 0;
};

/// Gives `x` back. In a graph, its node has that name.
template <class X, detail::if_operand<X> = 0>
X named([[maybe_unused]] std::string_view name, X&& x) {
  if constexpr (detail::is_traced_v<detail::Plain<X>> &&
                (detail::is_tensor_v<detail::Plain<X>> || detail::is_view_v<detail::Plain<X>>))
    detail::trace::set_name(detail::Access::storage(x), name);
  return std::forward<X>(x);
}

}  // namespace axial

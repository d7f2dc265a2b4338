// Drawing small tensors.
#pragma once

#include <axial/tensor/transfer.hpp>

namespace axial {

/// Small tensors with their axes, elements and padding, and arrows between them.
class Picture {
 public:
  /// Adds `x` under a caption, with an arrow from each of the earlier panels `from`, and gives the number of its own. A
  /// shape or a traced tensor has empty cells. More than 1,000 elements throw `ShapeError`.
  template <class X, detail::if_shaped<X> = 0>
  int add([[maybe_unused]] const std::string& caption, [[maybe_unused]] const X& x,
          [[maybe_unused]] const std::vector<int>& from = {}) {
    using Rule = detail::mp_if_c<detail::is_shape_v<X>, shape_t<X>, detail::Dense<X>>;
    if constexpr (is_error_v<Rule>) {
      return sizeof(Rule);
    } else {
      const detail::Dims dims = detail::dims(detail::shape_of(x));
      check(dims, from);
      std::vector<double> values;
      if constexpr (!detail::is_shape_v<X> && !detail::is_traced_v<X>) {
        for (const element_t<X> value : axial::to_vector(x))
          values.push_back(static_cast<double>(detail::kernels::bit_cast<detail::Stored<element_t<X>>>(value)));
      }
      return add_panel(caption, dims, values, from);
    }
  }

  /// The text for Graphviz.
  std::string dot() const;

 private:
  void check(const detail::Dims& dims, const std::vector<int>& from) const;
  int add_panel(const std::string& caption, const detail::Dims& dims, const std::vector<double>& values,
                const std::vector<int>& from);

  /// The text of each, with the arrows that end at it.
  std::vector<std::string> panels_;
};

}  // namespace axial

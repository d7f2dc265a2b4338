#pragma once

#include <axial/tensor/transfer.hpp>
#include <string>
#include <string_view>

namespace axial {

/// A memory-mapped safetensors file. Copies share the mapping, and loaded tensors do not depend on it.
class SafeTensors {
 public:
  /// Reads and checks the header. Throws `FormatError` if the file is missing or broken.
  explicit SafeTensors(const std::string& path);

  /// The names of the tensors, sorted.
  std::vector<std::string> names() const;

  bool contains(std::string_view name) const;

  /// Loads the tensor `name` as an `X`, whose axes are in the file's order. Run-time sizes come from the file.
  /// Floats convert to any float type, and integers to any integer or `Index` type that holds them.
  /// Throws `ShapeError` for another rank or static size, and `FormatError` for a missing name or another type.
  template <class X>
  X load(std::string_view name) const {
    using Rule = Loadable<X>;
    if constexpr (is_error_v<Rule>) {
      return detail::reject(sizeof(Rule));
    } else {
      Rule shape{detail::Unset{}};
      bind(name, detail::writer("load", shape));
      return read<X>(name, std::move(shape));
    }
  }

  /// The same, but the sizes must be those of `expected`, whose lengths the result takes.
  template <class X>
  X load(std::string_view name, const shape_t<X>& expected) const {
    check_sizes(name, detail::dims(expected), true);
    return read<X>(name, expected);
  }

 private:
  struct File;

  template <class X>
  using Loadable = detail::mp_if_c<detail::is_tensor_v<X>, detail::Usable<X>, errors::NotATensor<X>>;

  template <class X>
  X read(std::string_view name, shape_t<X> shape) const {
    check_type(name, detail::kernel_type<element_t<X>>);
    auto out = detail::uninitialized<element_t<X>, Host>("load", std::move(shape));
    read_elements(name, out.data(), detail::kernel_type<element_t<X>>);
    return detail::send<space_t<X>>(std::move(out));
  }

  /// Compares the rank and the static sizes, and with `all`, the run-time ones too.
  void check_sizes(std::string_view name, const detail::Dims& expected, bool all) const;
  void bind(std::string_view name, const detail::DimsWriter& shape) const;
  void check_type(std::string_view name, detail::kernels::Type type) const;
  void read_elements(std::string_view name, void* out, detail::kernels::Type type) const;

  std::shared_ptr<const File> file_;
};

}  // namespace axial

// Tensors, views and numbers as the recorder sees them.
#pragma once

#include <axial/backend/reject.hpp>
#include <axial/tensor/kernel_operands.hpp>

namespace axial::detail {

namespace trace {

template <class X>
Argument argument(const X& x) {
  return {Access::storage(x), trace::form_of<element_t<X>>(x.shape())};
}

template <class T, class Space, class... Axes>
struct ArgumentsOf<Tensor<T, Space, Axes...>> {
  template <class X>
  static void add([[maybe_unused]] Arguments& arguments, [[maybe_unused]] const X& x) {
    if constexpr (!is_error_v<shape_t<X>>) arguments.push_back(trace::argument(x));
  }
};
template <class T, class Space, class... Axes>
struct ArgumentsOf<View<T, Space, Axes...>> : ArgumentsOf<Tensor<T, Space, Axes...>> {};
template <class T>
struct ArgumentsOf<Scalar<T>> {
  static void add(Arguments& arguments, const Scalar<T>& x) {
    arguments.push_back({{}, nullptr, {}, true, static_cast<double>(kernels::bit_cast<Stored<T>>(x.value))});
  }
};
}  // namespace trace

/// A traced tensor whose elements come from outside.
template <class T, class Space, class S>
TensorOf<T, Space, S> given(const S& shape) {
  auto out = detail::uninitialized<T, Space>("placeholder", shape);
  trace::mark_input(trace::argument(out));
  return out;
}

/// Gives `tensor` back. If it is traced, it is a parameter with that name.
template <class X>
X as_parameter([[maybe_unused]] std::string_view name, X tensor) {
  if constexpr (is_traced_v<X>) {
    trace::set_name(Access::storage(tensor), name);
    trace::mark_parameter(Access::storage(tensor));
  }
  return tensor;
}

}  // namespace axial::detail

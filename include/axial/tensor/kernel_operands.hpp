// From named shapes and tensors to the domains and operands of kernels.
#pragma once

#include <axial/backend/reject.hpp>
#include <axial/tensor/scalar.hpp>
#include <axial/tensor/span.hpp>

namespace axial::detail {

/// `source.places` says where each axis is in the domain. Null `strides` mean dense. Throws for a moved-from tensor.
kernels::Operand to_operand(const char* operation, const void* data, kernels::Type type, const Source& source,
                            const std::int64_t* strides);

template <class Axes>
kernels::Domain domain(const Extents<Axes>& extents) {
  return detail::to_domain(detail::dims(extents));
}

/// `x` as an operand whose axes go to the places in `source`.
template <class X>
kernels::Operand operand(const char* operation, const X& x, const Source& source) {
  if constexpr (is_view_v<X>)
    return to_operand(operation, x.data(), kernel_type<element_t<X>>, source, x.strides().data());
  else
    return to_operand(operation, x.data(), kernel_type<element_t<X>>, source, nullptr);
}

/// `x` as an operand over the list `Axes`.
template <class Axes, class X>
kernels::Operand operand(const char* operation, const X& x) {
  return detail::operand(operation, x, detail::source_for<Axes>(x.shape()));
}

template <class Axes, class T>
kernels::Operand operand(const char* /*operation*/, const Scalar<T>& scalar) {
  return {const_cast<T*>(&scalar.value), kernel_type<T>, {}};
}

/// Stands for an optional operand that was not given.
struct Absent {
  Shape<> shape() const { return Shape<>{Unset{}}; }
};

template <class Axes>
kernels::Operand operand(const char* /*operation*/, const Absent& /*absent*/) {
  return {};
}

/// Copies `in` to `out` over the valid positions of `extents`, repeating it along the axes that it lacks.
template <class Axes, class Out, class In>
void copy_over(const char* operation, const Extents<Axes>& extents, const Out& out, const In& in,
               bool may_write_padding = false) {
  const kernels::Copy call{detail::domain(extents), detail::operand<Axes>(operation, out),
                           detail::operand<Axes>(operation, in), may_write_padding};
  Backend<space_t<Out>>::run(operation, call, kernels::Known<>{}, extents, out, in);
}

/// Sets every element of a tensor, padding included.
template <class Out>
void fill_all(const char* operation, const Out& out, element_t<Out> value) {
  Extents<AxesOf<Out>> padded;
  AxisBits known = 0;
  meet_sizes(detail::writer(operation, padded), detail::source_for<AxesOf<Out>>(out.shape()), known);
  detail::copy_over(operation, padded, out, Scalar<element_t<Out>>{value});
}

[[noreturn]] void fail_on_moved_from(const char* operation);

template <class X, class... Indices>
auto& checked_element(X& x, Indices... indices) {
  detail::checked_point("at", x.shape(), indices...);
  if (!x.data()) fail_on_moved_from("at");
  return x.span()(indices...);
}

/// The number of elements. Static sizes alone can overflow too, so this checks what a new shape may not have.
template <class... Axes>
std::int64_t checked_count([[maybe_unused]] const char* operation, Shape<Axes...>& shape) {
  std::int64_t count = 1;
  if ((__builtin_mul_overflow(count, detail::extent<Axes>(shape), &count) || ...)) {
    detail::writer(operation, shape).check_element_count();
  }
  return count;
}

/// The library's way into tensors and views.
struct Access {
  template <class X>
  static const Storage& storage(const X& x) {
    return x.storage_;
  }

  template <class X>
  static bool is_doomed(const X& view) {
    return view.doomed_.value;
  }

  /// Calls a private constructor.
  template <class X, class... Arguments>
  static X make(Arguments&&... arguments) {
    return X(Unset{}, std::forward<Arguments>(arguments)...);
  }

  /// Leaves a tensor as if it had been moved from.
  template <class X>
  static void release(X& x) {
    x.storage_ = Storage();
    x.data_ = nullptr;
  }
};

/// A tensor whose elements are not set yet.
template <class T, class Space, class S>
TensorOf<T, Space, S> uninitialized(const char* operation, S shape) {
  return Access::make<TensorOf<T, Space, S>>(operation, std::move(shape));
}

template <class X>
Strides<rank_v<X>> strides_of(const X& x) {
  if constexpr (is_view_v<X>) {
    return x.strides();
  } else {
    Strides<rank_v<X>> strides{};
    const Dims dims = detail::dims(detail::shape_of(x));
    std::int64_t stride = 1;
    for (int axis = dims.rank() - 1; axis >= 0; stride *= dims.size(axis--)) strides.data()[axis] = stride;
    return strides;
  }
}

}  // namespace axial::detail

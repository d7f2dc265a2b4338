// Sequences on the host, for operations that compare their entries.
#pragma once

#include <axial/backend/host/compare.hpp>
#include <axial/ops/index/pick.hpp>

namespace axial::detail {

/// A host tensor whose sequences lie along `axis`, one for each point of the axes before it.
template <class X>
Sequences as_sequences(const char* operation, const X& x, int axis) {
  const Dims dims = detail::dims(x.shape());
  const kernels::Operand elements = detail::operand<AxesOf<X>>(operation, x);
  return {Access::storage(x), elements.data,         elements.type, lengths_over(dims, axis, bit(axis) - 1),
          dims.size(axis),    elements.strides[axis]};
}

/// The sequences of `x` along `A`, one for each point of the list `Over`. `given` has those axes, and perhaps `A`.
template <class Over, class A, class X, class Given>
Sequences sequences_of(const char* operation, const X& x, const Given& given) {
  using Axes = Union<mp_push_back<Over, A>, AxesOf<X>>;
  constexpr int axis = mp_size<Over>::value;
  using Arranged = TensorOf<element_t<X>, Host, ToShape<Axes>>;
  // Padding within an entry is compared, so it must be zeros.
  constexpr bool has_inner_padding = mp_any_of<mp_drop_c<Axes, axis + 1>, IsRagged>::value;
  [[maybe_unused]] auto shape = detail::derive<ToShape<Axes>>(operation, given, x.shape());
  if constexpr (std::is_same_v<X, Arranged> && !has_inner_padding) {
    return detail::as_sequences(operation, x, axis);
  } else {
    const auto dense = detail::uninitialized<element_t<X>, Host>(operation, std::move(shape));
    if constexpr (has_inner_padding) detail::fill_all(operation, dense, element_t<X>{});
    if constexpr (std::is_same_v<space_t<X>, Host>)
      detail::copy_over(operation, dense.shape(), dense, x);
    else
      detail::copy_over(operation, dense.shape(), dense, axial::to<Host>(x));
    return detail::as_sequences(operation, dense, axis);
  }
}

template <class X, class A, class To>
using OverOf = typename ResizeImpl<shape_t<X>, A, To>::Over;

}  // namespace axial::detail

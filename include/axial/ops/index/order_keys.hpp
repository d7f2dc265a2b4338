// Sequences as numbers on the host, for operations that compare their entries.
#pragma once

#include <axial/backend/order_key.hpp>
#include <axial/ops/index/pick.hpp>

namespace axial::detail {

/// Sequences of entries of `width` elements each, as their order keys.
struct Sequences {
  std::vector<std::uint64_t> keys;
  /// -1 for a sequence in the padding.
  std::vector<std::int64_t> lengths;
  std::int64_t size;
  std::int64_t width;

  const std::uint64_t* entry(std::size_t sequence, std::int64_t i) const {
    return keys.data() + (static_cast<std::int64_t>(sequence) * size + i) * width;
  }
};

/// The sequences of `x` along `A`, one for each point of the list `Over`. `given` has those axes, and perhaps `A`.
template <class Over, class A, class X, class Given>
Sequences sequences_of(const char* operation, const X& x, const Given& given) {
  using Axes = Union<mp_push_back<Over, A>, AxesOf<X>>;
  constexpr int axis = mp_size<Over>::value;
  const auto dense =
      detail::filled<element_t<X>, Host>(operation, detail::derive<ToShape<Axes>>(operation, given, x.shape()), 0);
  if constexpr (std::is_same_v<space_t<X>, Host>)
    detail::copy_over(operation, dense.shape(), dense, x);
  else
    detail::copy_over(operation, dense.shape(), dense, axial::to<Host>(x));
  const Dims dims = detail::dims(dense.shape());
  Sequences sequences{{}, lengths_over(dims, axis, bit(axis) - 1), dims.size(axis), detail::strides_of(dense)[axis]};
  sequences.keys.resize(static_cast<std::size_t>(detail::element_count(dense.shape())));
  for (std::size_t i = 0; i < sequences.keys.size(); ++i)
    sequences.keys[i] = kernels::order_key(kernels::bit_cast<Stored<element_t<X>>>(dense.data()[i]));
  return sequences;
}

template <class X, class A, class To>
using OverOf = typename ResizeImpl<shape_t<X>, A, To>::Over;

}  // namespace axial::detail

#pragma once

#include <axial/config.hpp>
#include <cstdint>
#include <type_traits>

namespace axial {

/// A position on the axis `A`. It addresses elements, and is the element type of ids into `A`.
template <class A>
struct Index {
  std::int64_t value = 0;

  constexpr Index() = default;
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  AXIAL_HOST_DEVICE constexpr explicit Index(Integer position) : value(static_cast<std::int64_t>(position)) {}

  AXIAL_HOST_DEVICE constexpr Index& operator++() {
    ++value;
    return *this;
  }

  AXIAL_HOST_DEVICE friend constexpr bool operator==(Index a, Index b) { return a.value == b.value; }
  AXIAL_HOST_DEVICE friend constexpr bool operator!=(Index a, Index b) { return a.value != b.value; }
  AXIAL_HOST_DEVICE friend constexpr bool operator<(Index a, Index b) { return a.value < b.value; }
  AXIAL_HOST_DEVICE friend constexpr bool operator<=(Index a, Index b) { return a.value <= b.value; }
  AXIAL_HOST_DEVICE friend constexpr bool operator>(Index a, Index b) { return a.value > b.value; }
  AXIAL_HOST_DEVICE friend constexpr bool operator>=(Index a, Index b) { return a.value >= b.value; }
};

namespace detail {

template <class T>
struct IndexedAxisImpl {
  using type = T;
};
template <class A>
struct IndexedAxisImpl<Index<A>> {
  using type = A;
};

/// `A` for an `Index<A>`; any other type as it is.
template <class T>
using IndexedAxis = typename IndexedAxisImpl<T>::type;

template <class T>
inline constexpr bool is_index_v = !std::is_same_v<IndexedAxis<T>, T>;

}  // namespace detail
}  // namespace axial

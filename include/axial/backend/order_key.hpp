#pragma once

#include <axial/element/table.hpp>

AXIAL_BEGIN_STRICT_MATH

namespace axial::detail::kernels {

inline constexpr std::uint64_t top_bit = std::uint64_t{1} << 63;

/// A number that is ordered as the elements are. The two zeros are equal, and so are all NaNs, which come last.
template <class T>
AXIAL_HOST_DEVICE std::uint64_t order_key(const T& element) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(element)) ^ top_bit;
  } else {
    const auto bits = bit_cast<std::uint64_t>(static_cast<double>(element));
    if ((bits & ~top_bit) > 0x7FF0000000000000U) return ~std::uint64_t{0};
    return bits > top_bit ? ~bits : bits | top_bit;
  }
}

}  // namespace axial::detail::kernels

AXIAL_END_STRICT_MATH

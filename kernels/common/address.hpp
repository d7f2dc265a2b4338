// From offsets in elements to addresses.
#pragma once

#include <axial/backend/domain.hpp>
#include <cstddef>

namespace axial::detail::kernels {

/// The address `offset` elements of `type` after `data`.
inline void* advance(void* data, Type type, std::int64_t offset) {
  return static_cast<std::byte*>(data) + offset * size_of(type);
}
inline const void* advance(const void* data, Type type, std::int64_t offset) {
  return static_cast<const std::byte*>(data) + offset * size_of(type);
}
inline void* address(const Operand& operand, std::int64_t offset) {
  return advance(operand.data, operand.type, offset);
}

}  // namespace axial::detail::kernels

// Moving rectangles of elements between layouts and types.
#pragma once

#include <axial/backend/host/kernels.hpp>

#include "common/address.hpp"
#include "common/nest.hpp"

namespace axial::detail::kernels::cpu {

/// Calls `visit` with an unsigned zero of 1, 2, 4 or 8 `bytes`.
template <class Visit>
void with_word(std::int64_t bytes, const Visit& visit) {
  if (bytes == 1) return visit(std::uint8_t{});
  if (bytes == 2) return visit(std::uint16_t{});
  if (bytes == 4) return visit(std::uint32_t{});
  visit(std::uint64_t{});
}

/// Elements of `type` at `data + row * row_stride + column * column_stride`.
struct Plane {
  void* data;
  Type type;
  std::int64_t row_stride;
  std::int64_t column_stride;

  /// The same strides, `offset` elements further.
  Plane at(std::int64_t offset) const { return {advance(data, type, offset), type, row_stride, column_stride}; }
};

/// Copies a rectangle, converting between float types or between integer types. The two may not overlap.
void move_plane(const Plane& out, const Plane& in, std::int64_t rows, std::int64_t columns);

/// Where the layers of a stack lie. Those of a packed box follow each other without a gap, whatever its strides.
struct Box {
  Plane first;
  std::int64_t layer_stride;
  bool is_packed = false;

  Plane layer(std::int64_t i) const { return first.at(i * layer_stride); }
};

/// The box of `operand`, which has that number in the nest, at these offsets.
inline Box box_of(const Operand& operand, const Nest& nest, int number, const std::int64_t* offsets) {
  return {{address(operand, offsets[number]), operand.type, nest.row_stride(number), nest.column_stride(number)},
          nest.layer_stride(number)};
}

/// The same for each layer of a stack.
void move_stack(const Box& out, const Box& in, const Stack& stack);

/// The same for one row.
inline void move_run(void* out, Type out_type, std::int64_t out_stride, const void* in, Type in_type,
                     std::int64_t in_stride, std::int64_t count) {
  move_plane({out, out_type, 0, out_stride}, {const_cast<void*>(in), in_type, 0, in_stride}, 1, count);
}

}  // namespace axial::detail::kernels::cpu

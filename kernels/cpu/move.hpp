// Moving rectangles of elements between layouts and types.
#pragma once

#include <axial/backend/host/kernels.hpp>

namespace axial::detail::kernels::cpu {

/// Elements of `type` at `data + row * row_stride + column * column_stride`.
struct Plane {
  void* data;
  Type type;
  std::int64_t row_stride;
  std::int64_t column_stride;
};

/// Copies a rectangle, converting between float types or between integer types. The two may not overlap.
void move_plane(const Plane& out, const Plane& in, std::int64_t rows, std::int64_t columns);

/// The same for one row.
inline void move_run(void* out, Type out_type, std::int64_t out_stride, const void* in, Type in_type,
                     std::int64_t in_stride, std::int64_t count) {
  move_plane({out, out_type, 0, out_stride}, {const_cast<void*>(in), in_type, 0, in_stride}, 1, count);
}

}  // namespace axial::detail::kernels::cpu

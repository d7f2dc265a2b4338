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

/// Calls `visit(T{})` with the C++ type of `type`.
template <class Visit>
void with_type(Type type, Visit&& visit) {
  switch (type) {
    case Type::f32: return visit(float{});
    case Type::f64: return visit(double{});
    case Type::f16: return visit(Half{});
    case Type::bf16: return visit(BFloat16{});
    case Type::i32: return visit(std::int32_t{});
    case Type::i64: return visit(std::int64_t{});
    case Type::u8: return visit(std::uint8_t{});
    default: return visit(bool{});
  }
}

/// Calls `visit(T{})` with the type in which floats of `type` are computed.
template <class Visit>
void with_float_type(Type type, Visit&& visit) {
  if (type == Type::f64)
    visit(double{});
  else
    visit(float{});
}

}  // namespace axial::detail::kernels::cpu

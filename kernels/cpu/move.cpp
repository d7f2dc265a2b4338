#include "move.hpp"

#include <algorithm>
#include <utility>

#include "memory.hpp"
#include "simd/copy.hpp"

namespace axial::detail::kernels::cpu {
namespace {

/// Element by element, in blocks that keep the lines of both sides in the cache.
template <class Out, class In>
void move_singly(const Plane& out, const Plane& in, std::int64_t rows, std::int64_t columns) {
  const std::int64_t block = rows == 1 || in.column_stride == 0 ? columns : 64;
  const std::int64_t out_step = out.column_stride;
  const std::int64_t in_step = in.column_stride;
  for (std::int64_t first = 0; first < columns; first += block) {
    const std::int64_t end = std::min(columns, first + block);
    for (std::int64_t r = 0; r < rows; ++r) {
      Out* to = static_cast<Out*>(out.data) + r * out.row_stride;
      const In* from = static_cast<const In*>(in.data) + r * in.row_stride;
      const auto converted = [](In value) { return static_cast<Out>(static_cast<Computed<In>>(value)); };
      if (in_step == 0 && out_step == 1) {
        const Out value = converted(*from);
#pragma omp simd
        for (std::int64_t c = first; c < end; ++c) to[c] = value;
      } else if (in_step == 1 && out_step == 1) {
#pragma omp simd
        for (std::int64_t c = first; c < end; ++c) to[c] = converted(from[c]);
      } else {
        for (std::int64_t c = first; c < end; ++c) to[c * out_step] = converted(from[c * in_step]);
      }
    }
  }
}

void copy_plane(const Plane& out, const Plane& in, std::int64_t rows, std::int64_t columns) {
  const std::int64_t size = size_of(in.type);
  if (out.column_stride == 1 && in.column_stride == 1) {
    copy_loops().copy_rows(out.data, out.row_stride * size, in.data, in.row_stride * size, rows, columns * size);
  } else if (size == 4 && out.column_stride == 1 && in.row_stride == 1 && rows > 1) {
    copy_loops().transpose(static_cast<float*>(out.data), out.row_stride, static_cast<const float*>(in.data),
                           in.column_stride, rows, columns);
  } else if (size == 8) {
    move_singly<std::uint64_t, std::uint64_t>(out, in, rows, columns);
  } else if (size == 4) {
    move_singly<std::uint32_t, std::uint32_t>(out, in, rows, columns);
  } else if (size == 2) {
    move_singly<std::uint16_t, std::uint16_t>(out, in, rows, columns);
  } else {
    move_singly<std::uint8_t, std::uint8_t>(out, in, rows, columns);
  }
}

void convert_plane(const Plane& out, const Plane& in, std::int64_t rows, std::int64_t columns) {
  const auto has_vector_loop = [](Type type) { return type == Type::f16 || type == Type::bf16; };
  const bool widens = out.type == Type::f32 && has_vector_loop(in.type);
  const bool narrows = in.type == Type::f32 && has_vector_loop(out.type);
  if ((widens || narrows) && out.column_stride == 1 && in.column_stride == 1) {
    for (std::int64_t r = 0; r < rows; ++r) {
      void* to = advance(out.data, out.type, r * out.row_stride);
      const void* from = advance(in.data, in.type, r * in.row_stride);
      if (widens)
        copy_loops().widen(static_cast<float*>(to), from, in.type, columns);
      else
        copy_loops().narrow(to, out.type, static_cast<const float*>(from), columns);
    }
    return;
  }
  with_type(out.type, [&](auto to) {
    with_type(in.type, [&](auto from) {
      using Out = decltype(to);
      using In = decltype(from);
      if constexpr (!std::is_same_v<Out, In> && is_float(type_of<Out>) == is_float(type_of<In>)) {
        move_singly<Out, In>(out, in, rows, columns);
      }
    });
  });
}

Plane transposed(const Plane& plane) { return {plane.data, plane.type, plane.column_stride, plane.row_stride}; }

}  // namespace

void move_plane(const Plane& out, const Plane& in, std::int64_t rows, std::int64_t columns) {
  if (rows == 0 || columns == 0) return;
  const auto move = out.type == in.type ? copy_plane : convert_plane;
  // The loops above want the output's columns adjacent, and more than one of them.
  if (rows > 1 && (columns == 1 || (out.row_stride == 1 && out.column_stride != 1))) {
    move(transposed(out), transposed(in), columns, rows);
  } else {
    move(out, in, rows, columns);
  }
}

void convert(void* out, Type out_type, const void* in, Type in_type, std::int64_t count) {
  move_run(out, out_type, 1, in, in_type, 1, count);
}

}  // namespace axial::detail::kernels::cpu

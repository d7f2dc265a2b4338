#include "move.hpp"

#include <algorithm>
#include <cstring>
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

/// Rows of `Columns` elements, or if that is 0, of any number.
template <class T, int Columns>
void copy_layers(const Box& out_box, const Box& in_box, const Stack& layers) {
  // Local copies, which the stores cannot alias.
  const Box out = out_box;
  const Box in = in_box;
  const Stack stack = layers;
  const std::int64_t out_step = out.is_packed ? 1 : out.first.column_stride;
  const std::int64_t in_step = in.is_packed ? 1 : in.first.column_stride;
  constexpr std::int64_t chunk = 16 / sizeof(T);
  std::int64_t moved = 0;
  for (std::int64_t layer = 0; layer < stack.layers; ++layer) {
    const std::int64_t rows = stack.rows[layer];
    const std::int64_t columns = Columns > 0 ? Columns : stack.columns[layer];
    for (std::int64_t r = 0; r < rows; ++r, moved += columns) {
      const auto row_of = [&](const Box& box) {
        return static_cast<T*>(box.first.data) +
               (box.is_packed ? moved : layer * box.layer_stride + r * box.first.row_stride);
      };
      T* const to = row_of(out);
      const T* const from = row_of(in);
      if (Columns == 0 && out_step == 1 && in_step == 1 && columns >= chunk) {
        for (std::int64_t c = 0; c < columns - chunk; c += chunk) std::memcpy(to + c, from + c, 16);
        std::memcpy(to + columns - chunk, from + columns - chunk, 16);
      } else {
#pragma GCC unroll 4
        for (std::int64_t c = 0; c < Columns; ++c) to[c * out_step] = from[c * in_step];
        for (std::int64_t c = 0; Columns == 0 && c < columns; ++c) to[c * out_step] = from[c * in_step];
      }
    }
  }
}

/// Up to this many columns, a loop over a row costs more than its elements.
constexpr std::int64_t most_unrolled = 4;

/// For layers or rows that are too small for the vector loops.
void copy_small_layers(const Box& out, const Box& in, const Stack& stack) {
  with_word(size_of(in.first.type), [&](auto zero) {
    using T = decltype(zero);
    static constexpr decltype(&copy_layers<T, 0>) loops[most_unrolled + 1] = {
        copy_layers<T, 0>, copy_layers<T, 1>, copy_layers<T, 2>, copy_layers<T, 3>, copy_layers<T, 4>};
    loops[stack.columns.lengths || stack.columns.most > most_unrolled ? 0 : stack.columns.most](out, in, stack);
  });
}

void copy_plane(const Plane& out, const Plane& in, std::int64_t rows, std::int64_t columns) {
  const std::int64_t size = size_of(in.type);
  if (out.column_stride == 1 && in.column_stride == 1) {
    copy_loops().copy_rows(out.data, out.row_stride * size, in.data, in.row_stride * size, rows, columns * size);
  } else if (size == 4 && out.column_stride == 1 && in.row_stride == 1 && rows > 1) {
    copy_loops().transpose(static_cast<float*>(out.data), out.row_stride, static_cast<const float*>(in.data),
                           in.column_stride, rows, columns);
  } else if (columns <= most_unrolled) {
    copy_small_layers({out, 0}, {in, 0}, {1, {rows}, {columns}});
  } else {
    with_word(size, [&](auto zero) { move_singly<decltype(zero), decltype(zero)>(out, in, rows, columns); });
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

void move_stack(const Box& out, const Box& in, const Stack& stack) {
  if (out.first.type == in.first.type && stack.rows.most * stack.columns.most <= (stack.layers > 1 ? 128 : 32))
    return copy_small_layers(out, in, stack);
  std::int64_t moved = 0;
  for (std::int64_t layer = 0; layer < stack.layers; ++layer) {
    const std::int64_t rows = stack.rows[layer];
    const std::int64_t columns = stack.columns[layer];
    const auto plane_of = [&](const Box& box) {
      return box.is_packed ? Plane{advance(box.first.data, box.first.type, moved), box.first.type, columns, 1}
                           : box.layer(layer);
    };
    move_plane(plane_of(out), plane_of(in), rows, columns);
    moved += rows * columns;
  }
}

void convert(void* out, Type out_type, const void* in, Type in_type, std::int64_t count) {
  move_run(out, out_type, 1, in, in_type, 1, count);
}

}  // namespace axial::detail::kernels::cpu

#include "matrix.hpp"

#include <tuple>

#include "move.hpp"

namespace axial::detail::kernels::cpu {
namespace {

/// Copies between 16-bit floats and floats in another order. No vector loop does both at once, so it takes two steps.
void convert_and_transpose(const Plane& out, const Plane& in, std::int64_t rows, std::int64_t columns) {
  constexpr std::int64_t room = 2048;
  float buffer[room];
  const Plane& narrow = is_short_float(in.type) ? in : out;
  const std::int64_t width = std::min<std::int64_t>(columns, 128);
  for (std::int64_t row = 0; row < rows; row += room / width) {
    for (std::int64_t column = 0; column < columns; column += width) {
      const std::int64_t down = std::min(room / width, rows - row);
      const std::int64_t across = std::min(width, columns - column);
      const auto part = [&](const Plane& plane) {
        return Plane{advance(plane.data, plane.type, row * plane.row_stride + column * plane.column_stride), plane.type,
                     plane.row_stride, plane.column_stride};
      };
      const Plane wide{buffer, Type::f32, across, 1};
      const auto step = [&](const Plane& to, const Plane& from) {
        if (to.type != from.type && narrow.row_stride == across)
          convert(to.data, to.type, from.data, from.type, down * across);
        else
          move_plane(to, from, down, across);
      };
      step(wide, part(in));
      step(part(out), wide);
    }
  }
}

void move_rectangle(const Plane& out, const Plane& in, std::int64_t rows, std::int64_t columns) {
  if (out.type != in.type && rows > 1 && columns > 1) {
    const auto turned = [](const Plane& plane) {
      return Plane{plane.data, plane.type, plane.column_stride, plane.row_stride};
    };
    const auto is_dense = [&](const Plane& plane) { return plane.column_stride == 1 && plane.row_stride == columns; };
    if (is_dense(out) && is_dense(in)) return convert(out.data, out.type, in.data, in.type, rows * columns);
    const auto& [narrow, wide] = is_short_float(in.type) ? std::tie(in, out) : std::tie(out, in);
    if (is_short_float(narrow.type) && wide.type == Type::f32) {
      if (narrow.column_stride == 1 && wide.row_stride == 1) return convert_and_transpose(out, in, rows, columns);
      if (narrow.row_stride == 1 && wide.column_stride == 1)
        return convert_and_transpose(turned(out), turned(in), columns, rows);
    }
  }
  move_plane(out, in, rows, columns);
}

/// Whether the columns are a list whose even runs are too short to be worth a call each, judged by the first four.
bool has_scattered_columns(const Matrix& out, const Matrix& in) {
  if (!out.columns.list && !in.columns.list) return false;
  std::int64_t column = 0;
  for (int run = 0; run < 4; ++run) {
    if (column == in.columns.count) return false;
    column += even_run(in.columns, out.columns, column);
  }
  return column * in.rows.count <= 256;
}

template <class T>
void copy_singly(const Matrix& out, const Matrix& in) {
  const Offsets to_columns = out.columns;
  const Offsets from_columns = in.columns;
  for (std::int64_t row = 0; row < in.rows.count; ++row) {
    T* const to = static_cast<T*>(out.data) + out.rows[row];
    const T* const from = static_cast<const T*>(in.data) + in.rows[row];
    if (to_columns.is_adjacent()) {
#pragma GCC unroll 4
      for (std::int64_t i = 0; i < to_columns.count; ++i) to[i] = from[from_columns.list[i]];
    } else if (from_columns.is_adjacent()) {
#pragma GCC unroll 4
      for (std::int64_t i = 0; i < to_columns.count; ++i) to[to_columns.list[i]] = from[i];
    } else {
      for (std::int64_t i = 0; i < to_columns.count; ++i) to[to_columns[i]] = from[from_columns[i]];
    }
  }
}

}  // namespace

void move_matrix(const Matrix& out, const Matrix& in) {
  if (out.type == in.type && (in.type == Type::f32 || in.type == Type::f64)) {
    const auto copy = in.type == Type::f32 ? copy_singly<float> : copy_singly<double>;
    if (has_scattered_columns(out, in)) return copy(out, in);
    if (has_scattered_columns(out.transposed(), in.transposed())) return copy(out.transposed(), in.transposed());
  }
  for (std::int64_t row = 0, rows = 0; row < in.rows.count; row += rows) {
    rows = even_run(in.rows, out.rows, row);
    for (std::int64_t column = 0, columns = 0; column < in.columns.count; column += columns) {
      columns = even_run(in.columns, out.columns, column);
      const auto plane = [&](const Matrix& matrix) {
        return Plane{advance(matrix.data, matrix.type, matrix.rows[row] + matrix.columns[column]), matrix.type,
                     rows > 1 ? matrix.rows[row + 1] - matrix.rows[row] : 0,
                     columns > 1 ? matrix.columns[column + 1] - matrix.columns[column] : 1};
      };
      move_rectangle(plane(out), plane(in), rows, columns);
    }
  }
}

void move_in_parallel(const Matrix& out, const Matrix& in) {
  const std::int64_t rows = in.rows.count;
  const int threads = threads_for(static_cast<double>(rows * in.columns.count));
  if (threads == 1) return move_matrix(out, in);
  if (rows < in.columns.count && rows < 64 * std::int64_t{threads})
    return move_in_parallel(out.transposed(), in.transposed());
  const std::int64_t step = round_up(divide_up(rows, threads), 16);
  parallel_for(threads, divide_up(rows, step), [&](std::int64_t task) {
    const std::int64_t count = std::min(step, rows - task * step);
    move_matrix(out.row_range(task * step, count), in.row_range(task * step, count));
  });
}

}  // namespace axial::detail::kernels::cpu

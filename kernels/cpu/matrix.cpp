#include "matrix.hpp"

#include "move.hpp"

namespace axial::detail::kernels::cpu {

Matrix Matrix::row_range(std::int64_t first, std::int64_t count) const {
  if (rows.list) return {data, type, {count, 0, rows.list + first}, columns};
  return {advance(data, type, first * rows.stride), type, {count, rows.stride}, columns};
}

void move_matrix(const Matrix& out, const Matrix& in) {
  for (std::int64_t row = 0, rows = 0; row < in.rows.count; row += rows) {
    rows = even_run(in.rows, out.rows, row);
    for (std::int64_t column = 0, columns = 0; column < in.columns.count; column += columns) {
      columns = even_run(in.columns, out.columns, column);
      const auto plane = [&](const Matrix& matrix) {
        return Plane{advance(matrix.data, matrix.type, matrix.rows[row] + matrix.columns[column]), matrix.type,
                     rows > 1 ? matrix.rows[row + 1] - matrix.rows[row] : 0,
                     columns > 1 ? matrix.columns[column + 1] - matrix.columns[column] : 1};
      };
      move_plane(plane(out), plane(in), rows, columns);
    }
  }
}

}  // namespace axial::detail::kernels::cpu

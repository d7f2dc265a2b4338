#include "matrix.hpp"

#include "move.hpp"

namespace axial::detail::kernels::cpu {

Matrix Matrix::row_range(std::int64_t first, std::int64_t count) const {
  if (rows.list) return {data, type, {count, 0, rows.list + first}, columns};
  return {advance(data, type, first * rows.stride), type, {count, rows.stride}, columns};
}

std::int64_t even_run(const Offsets& a, const Offsets& b, std::int64_t first) {
  if (!a.list && !b.list) return a.count - first;
  std::int64_t end = std::min(first + 2, a.count);
  while (end < a.count && a[end] - a[end - 1] == a[first + 1] - a[first] &&
         b[end] - b[end - 1] == b[first + 1] - b[first]) {
    ++end;
  }
  return end - first;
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

OffsetLists::OffsetLists(const Domain& domain, Axes axes, std::initializer_list<const std::int64_t*> operands)
    : nest_(domain, axes, operands), varies_((parents_of(domain, axes) & ~axes) != 0), lists_(operands.size()) {}

void OffsetLists::update(const Point& point) {
  if (count_ >= 0 && !varies_) return;
  if (nest_.is_line()) {
    count_ = nest_.line_length(point);
    return;
  }
  for (std::vector<std::int64_t>& list : lists_) list.clear();
  Cursor cursor = nest_.start();
  cursor.point = point;
  nest_.for_each_run(cursor, {}, [&](std::int64_t count) {
    for (std::size_t operand = 0; operand < lists_.size(); ++operand) {
      const std::int64_t stride = nest_.column_stride(static_cast<int>(operand));
      for (std::int64_t i = 0; i < count; ++i) lists_[operand].push_back(cursor.offsets[operand] + i * stride);
    }
  });
  count_ = static_cast<std::int64_t>(lists_[0].size());
}

}  // namespace axial::detail::kernels::cpu

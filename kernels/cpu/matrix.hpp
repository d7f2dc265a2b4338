// Tensors seen as matrices. Rows and columns are lists of offsets, so any layout and any padding fit without a copy.
#pragma once

#include <vector>

#include "memory.hpp"
#include "nest.hpp"
#include "simd.hpp"

namespace axial::detail::kernels::cpu {

struct Matrix {
  void* data;
  Type type;
  Offsets rows;
  Offsets columns;

  Matrix transposed() const { return {data, type, columns, rows}; }
  Matrix row_range(std::int64_t first, std::int64_t count) const;
  Matrix column_range(std::int64_t first, std::int64_t count) const {
    return transposed().row_range(first, count).transposed();
  }
};

template <class T>
Matrix dense_matrix(T* data, std::int64_t rows, std::int64_t columns, std::int64_t row_stride) {
  return {data, type_of<T>, {rows, row_stride}, {columns, 1}};
}

/// How many of the offsets from `first` on are evenly spaced in both `a` and `b`.
std::int64_t even_run(const Offsets& a, const Offsets& b, std::int64_t first);

/// Copies `in` to `out`, which has as many rows and columns, converting the type.
void move_matrix(const Matrix& out, const Matrix& in);

/// The valid positions on some axes, as offsets into each of a few operands.
class OffsetLists {
 public:
  OffsetLists(const Domain& domain, Axes axes, std::initializer_list<const std::int64_t*> operands);

  /// Lists the positions for the parents' positions in `point`.
  void update(const Point& point);

  std::int64_t count() const { return count_; }
  Offsets operator[](int operand) const {
    return {count_, nest_.column_stride(operand), nest_.is_line() ? nullptr : lists_.data()[operand].data()};
  }

 private:
  Nest nest_;
  bool varies_;
  std::int64_t count_ = -1;
  SmallVector<std::vector<std::int64_t>> lists_;
};

}  // namespace axial::detail::kernels::cpu

// Tensors seen as matrices. Rows and columns are lists of offsets, so any layout and any padding fit without a copy.
#pragma once

#include "memory.hpp"
#include "simd/product.hpp"
#include "threads.hpp"

namespace axial::detail::kernels::cpu {

struct Matrix {
  void* data;
  Type type;
  Offsets rows;
  Offsets columns;

  Matrix transposed() const { return {data, type, columns, rows}; }
  Matrix row_range(std::int64_t first, std::int64_t count) const {
    if (rows.list) return {data, type, {count, 0, rows.list + first}, columns};
    return {advance(data, type, first * rows.stride), type, {count, rows.stride}, columns};
  }
  Matrix column_range(std::int64_t first, std::int64_t count) const {
    return transposed().row_range(first, count).transposed();
  }
};

/// Matrices of one shape, each at one of the `starts` from where `shape` lies.
struct Matrices {
  Matrix shape;
  Offsets starts;

  Matrix operator[](std::int64_t i) const {
    return {advance(shape.data, shape.type, starts[i]), shape.type, shape.rows, shape.columns};
  }
  /// The matrix whose columns are the `elements` of each.
  Matrix across(const Offsets& elements) const { return {shape.data, shape.type, elements, starts}; }
};

/// Each row as a matrix of its own.
inline Matrices each_row(const Matrix& matrix) {
  return {{matrix.data, matrix.type, {1, 0}, matrix.columns}, matrix.rows};
}

template <class T>
Matrix dense_matrix(T* data, std::int64_t rows, std::int64_t columns, std::int64_t row_stride) {
  return {data, type_of<T>, {rows, row_stride}, {columns, 1}};
}

/// Copies `in` to `out`, which has as many rows and columns, converting the type.
void move_matrix(const Matrix& out, const Matrix& in);
/// The same on as many threads as it deserves.
void move_in_parallel(const Matrix& out, const Matrix& in);

}  // namespace axial::detail::kernels::cpu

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
  Matrix row_range(std::int64_t first, std::int64_t count) const;
  Matrix column_range(std::int64_t first, std::int64_t count) const {
    return transposed().row_range(first, count).transposed();
  }
};

template <class T>
Matrix dense_matrix(T* data, std::int64_t rows, std::int64_t columns, std::int64_t row_stride) {
  return {data, type_of<T>, {rows, row_stride}, {columns, 1}};
}

/// Copies `in` to `out`, which has as many rows and columns, converting the type.
void move_matrix(const Matrix& out, const Matrix& in);

}  // namespace axial::detail::kernels::cpu

// The vector loops of reductions.
#pragma once

#include <axial/backend/calls.hpp>

namespace axial::detail::kernels::cpu {

/// Reduces a block with contiguous rows into `totals`, whose column stride is 1, or 0 to reduce along the rows.
template <class T>
struct BlockReduction {
  Reduction kind;  // sum, prod, max or min
  const T* in;
  std::int64_t row_stride;
  std::int64_t rows;
  std::int64_t columns;
  double* totals;
  std::int64_t total_row_stride;
  std::int64_t total_column_stride;
};

template <class T>
struct ReduceLoops {
  void (*reduce)(const BlockReduction<T>& block);
  /// The position of the first largest or smallest of at least one element, or of the first NaN.
  std::int64_t (*find_in_row)(const T* in, std::int64_t count, bool largest);
  /// The same for each column of a block with at least one row, and with few enough that a `T` can count them.
  void (*find_in_columns)(T* out, const T* in, std::int64_t row_stride, std::int64_t rows, std::int64_t columns,
                          bool largest);
};

/// `T` is `float` or `double`.
template <class T>
const ReduceLoops<T>& reduce_loops();

}  // namespace axial::detail::kernels::cpu

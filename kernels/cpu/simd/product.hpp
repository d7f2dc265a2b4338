// The vector loops of matrix products.
#pragma once

#include <axial/backend/calls.hpp>

#include "common/offsets.hpp"

namespace axial::detail::kernels::cpu {

/// `c = a * b`, plus `c` or `bias`. The rows of `a` and `c` are contiguous. `b` is in panels of `panel_width` columns,
/// of which the last may be read up to a whole vector.
template <class T>
struct BlockProduct {
  const T* a;
  Offsets a_rows;
  T* c;
  Offsets c_rows;
  std::int64_t first_row;
  std::int64_t rows;
  std::int64_t depth;
  std::int64_t columns;
  const void* b;
  std::int64_t b_row_stride;
  std::int64_t b_panel_stride;
  const T* bias;
  bool accumulate;
};

/// The rows of `c` that the matrix product holds in registers.
inline constexpr int tile_rows = 6;

template <class T>
struct ProductLoops {
  std::int64_t lanes;
  std::int64_t panel_width;
  void (*multiply)(const BlockProduct<T>& block);
  /// The same for a `b` of `Half`, in whole panels. Null unless the processor widens those as it loads them.
  void (*multiply_halves)(const BlockProduct<T>& block);
  /// `out[i] = a . (b + rows[i])`, for contiguous vectors of `depth` elements.
  void (*dots)(T* out, const T* a, const T* b, const Offsets& rows, std::int64_t depth);
};

/// `T` is `float` or `double`.
template <class T>
const ProductLoops<T>& product_loops();

}  // namespace axial::detail::kernels::cpu

// The matrix product, blocked for the caches. `T`, float or double, is the type in which it is computed.
#pragma once

#include "epilogue.hpp"
#include "matrix.hpp"
#include "weight_memory.hpp"

namespace axial::detail::kernels::cpu {

/// A right-hand matrix in the order in which the product reads it: by blocks of rows, then panels of columns.
template <class T>
class Panels {
 public:
  /// Packs `matrix`, keeping its elements as `stored`, which is `T` or a 16-bit type. The memory is reused.
  void pack(const Matrix& matrix, Type stored = type_of<T>);

  /// The same in steps. Each `part` starts at a `first` column that is a multiple of 64.
  void reserve(std::int64_t rows, std::int64_t columns, Type stored);
  void pack_columns(const Matrix& part, std::int64_t first);

  /// The inverse, from any column on.
  void unpack(const Matrix& part, std::int64_t first = 0) const;

  Type type() const { return type_; }
  /// The number of elements, with the zeros that fill the last panel.
  std::int64_t count() const { return depth_ * padded_columns_; }
  std::int64_t block_depth() const { return block_depth_; }
  /// The rows that the block starting at `row` holds.
  std::int64_t rows_from(std::int64_t row) const { return std::min(block_depth_, depth_ - row); }
  /// The panel that starts at `row` and `column`.
  void* panel(std::int64_t row, std::int64_t column) const {
    return advance(static_cast<void*>(memory_.data()), type_, row * padded_columns_ + column * rows_from(row));
  }

 private:
  WeightMemory memory_;
  Type type_ = type_of<T>;
  std::int64_t depth_ = 0;
  std::int64_t block_depth_ = 1;
  std::int64_t padded_columns_ = 0;
};

/// `c = a * b`. The result does not depend on the number of threads.
template <class T>
void multiply(const Matrix& c, const Matrix& a, const Matrix& b);

/// The same with packed panels, of which it may use only the first rows and columns.
template <class T>
void multiply(const Matrix& c, const Matrix& a, const Panels<T>& b, const Epilogue<T>& epilogue = {});

/// The cost of a product in the units of `threads_for`.
inline double product_cost(double multiplications) { return multiplications / 8; }

}  // namespace axial::detail::kernels::cpu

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
  /// Whether it is `a` that stays in the cache, while the panels of `b`, which follow each other, pass it one by one.
  bool streams_b;
};

/// `out[i] = (a + a_rows[i]) . (b + rows[i])`, for contiguous vectors of `depth` elements, at least `lanes`.
template <class T>
struct Dots {
  T* out;
  const T* a;
  Offsets a_rows;
  const void* b;
  Offsets rows;
  std::int64_t depth;
};

/// The elements of a matrix, or of the first of several.
template <class T>
struct Elements {
  T* data;
  Offsets rows;
  Offsets columns;
};

/// `c = a * b`, perhaps plus `c`, for `count` interleaved matrices: the same element of all is contiguous.
template <class T>
struct InterleavedProduct {
  Elements<T> c;
  Elements<T> a;
  Elements<T> b;
  std::int64_t count;
  bool accumulate;
};

/// The rows of `c` that the matrix product holds in registers.
inline constexpr int tile_rows = 6;

/// The loops for one type of `b`.
template <class T>
struct RightLoops {
  void (*multiply)(const BlockProduct<T>& block);
  void (*dots)(const Dots<T>& dots);
  /// Writes contiguous rows as whole panels, one after another.
  void (*pack)(T* out, const void* in, const Offsets& rows, std::int64_t columns);
};

/// The loops that it inherits are those for a `b` of `T`.
template <class T>
struct ProductLoops : RightLoops<T> {
  std::int64_t lanes;
  std::int64_t panel_width;
  RightLoops<T> halves;
  RightLoops<T> bfloats;
  void (*multiply_interleaved)(const InterleavedProduct<T>& product);
  /// `c = a * b`, an element at a time. No matrix has lists.
  void (*multiply_tiny)(const Elements<T>& c, const Elements<T>& a, const Elements<T>& b);

  /// The loops that read a `b` of `type` where it lies, or null if the processor cannot widen it as it loads.
  const RightLoops<T>* reading(Type type) const {
    if (type == type_of<T>) return this;
    const RightLoops<T>* loops = type == Type::f16 ? &halves : type == Type::bf16 ? &bfloats : nullptr;
    return loops && loops->multiply ? loops : nullptr;
  }
};

/// `T` is `float` or `double`.
template <class T>
const ProductLoops<T>& product_loops();

}  // namespace axial::detail::kernels::cpu

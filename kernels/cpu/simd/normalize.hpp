// The vector loops of softmax and the norms.
#pragma once

#include <axial/backend/calls.hpp>

namespace axial::detail::kernels::cpu {

/// One contiguous line to normalise. `gain` and `bias` may be null, and `out` may be `in`.
template <class T>
struct Line {
  Normalization kind;
  T* out;
  const T* in;
  std::int64_t count;
  const T* gain;
  const T* bias;
  double epsilon;
};

/// The same for its adjoints. Those of the gain and the bias are added to. They, `gain` and `in_adjoint` may be null,
/// and `in_adjoint` may be `out_adjoint`.
template <class T>
struct LineAdjoint {
  Normalization kind;
  std::int64_t count;
  double epsilon;
  /// The result of a softmax, or the input of a norm.
  const T* source;
  const T* gain;
  const T* out_adjoint;
  T* in_adjoint;
  bool adds;
  T* gain_adjoint;
  T* bias_adjoint;
};

/// A multiple of every vector's lanes.
inline constexpr std::int64_t column_step = 16;

/// Lines that stand side by side, as the columns of a tile, and are normalised in place. What lies below the length of
/// a column may be anything, before and after. `gain` and `bias` are tiles too, or null.
template <class T>
struct LineTile {
  Normalization kind;
  T* values;
  const T* gain;
  const T* bias;
  const T* lengths;
  std::int64_t rows;
  /// Both are multiples of `column_step`.
  std::int64_t columns;
  std::int64_t row_stride;
  double epsilon;
};

template <class T>
struct NormalizeLoops {
  void (*normalize)(const Line<T>& line);
  void (*normalize_columns)(const LineTile<T>& tile);
  void (*adjoin)(const LineAdjoint<T>& line);
};

/// `T` is `float` or `double`.
template <class T>
const NormalizeLoops<T>& normalize_loops();

}  // namespace axial::detail::kernels::cpu

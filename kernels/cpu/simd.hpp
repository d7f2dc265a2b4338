// The innermost loops, which are written with Highway and compiled once for each instruction set.
// Everything else in this folder is plain C++ that feeds them.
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

template <class T>
struct FloatLoops {
  std::int64_t lanes;
  std::int64_t panel_width;
  void (*multiply)(const BlockProduct<T>& block);
  /// The same for a `b` of `Half`, in whole panels. Null unless the processor widens those as it loads them.
  void (*multiply_halves)(const BlockProduct<T>& block);
  /// `out[i] = a . (b + rows[i])`, for contiguous vectors of `depth` elements.
  void (*dots)(T* out, const T* a, const T* b, const Offsets& rows, std::int64_t depth);
  void (*reduce)(const BlockReduction<T>& block);
  void (*normalize)(const Line<T>& line);
};

struct Simd {
  std::int64_t target;
  FloatLoops<float> f32;
  FloatLoops<double> f64;
  /// Copies `rows` runs of `bytes`. The strides are in bytes.
  void (*copy_rows)(void* out, std::int64_t out_stride, const void* in, std::int64_t in_stride, std::int64_t rows,
                    std::int64_t bytes);
  /// Copies one run past the caches. Other threads see it only after `end_streaming`.
  void (*stream)(void* out, const void* in, std::int64_t bytes);
  void (*end_streaming)();
  /// `out[r * out_stride + c] = in[c * in_stride + r]`, for any type of 4 bytes.
  void (*transpose)(float* out, std::int64_t out_stride, const float* in, std::int64_t in_stride, std::int64_t rows,
                    std::int64_t columns);
  void (*widen)(float* out, const void* in, Type in_type, std::int64_t count);
  void (*narrow)(void* out, Type out_type, const float* in, std::int64_t count);
};

/// The rows of `c` that the matrix product holds in registers.
inline constexpr int tile_rows = 6;

/// `transpose` takes so many columns for one strip of many, and fetches the next.
inline constexpr std::int64_t strip_columns = 8;

/// The loops for the best instruction set of this processor, or for the one that `AXIAL_CPU_TARGET` names.
const Simd& simd();

template <class T>
const FloatLoops<T>& float_loops() {
  if constexpr (std::is_same_v<T, float>)
    return simd().f32;
  else
    return simd().f64;
}

}  // namespace axial::detail::kernels::cpu

// What attention and its adjoint share: how the scores of one head are cut into strips, and what the options do to
// them.
#pragma once

#include <axial/backend/matrix_roles.hpp>
#include <cmath>
#include <limits>

#include "matrix.hpp"

namespace axial::detail::kernels::cpu {

/// How many queries attend at a time: whole panels of the product.
inline std::int64_t strip_queries() {
  static const std::int64_t count = round_up(48, product_loops<float>().panel_width);
  return count;
}

/// The axes that are looped over. Each position on them is a *head*: queries that share one set of keys and values.
inline Axes head_axes(const Attention& call) {
  const Axes summed = axis_bit(call.key_axis) | axis_bit(call.depth_axis);
  const Axes causal = call.causal_axis < 0 ? 0 : axis_bit(call.causal_axis);
  return attention_roles(all_axes(call.domain), call.query_axes, call.value_axes, summed, causal,
                         ParentsIn{call.domain})
      .outer;
}

inline double scale_for(const Attention& call, std::int64_t depth) {
  return call.has_scale ? call.scale : 1 / std::sqrt(static_cast<double>(depth));
}

/// The keys from `first` up to `end`.
struct KeySpan {
  std::int64_t first;
  std::int64_t end;

  std::int64_t count() const { return end - first; }
};

/// An operand that moves by 1 along the causal axis has a query's position as its offset.
struct CausalPositions {
  std::int64_t strides[max_joint_rank] = {};

  explicit CausalPositions(int axis) {
    if (axis >= 0) strides[axis] = 1;
  }
};

template <class T>
[[gnu::always_inline]] inline bool all_finite(const T* values, std::int64_t count, std::int64_t stride) {
  int others = 0;
#pragma omp simd reduction(| : others)
  for (std::int64_t i = 0; i < count; ++i) others |= static_cast<int>(values[i * stride] * 0 != 0);
  return others == 0;
}

/// Whether the rows are evenly spaced, and each is whole vectors of `T`.
template <class T>
bool has_whole_vectors(const ProductLoops<T>& loops, const Matrix& matrix) {
  return matrix.type == type_of<T> && matrix.columns.is_adjacent() && !matrix.rows.list &&
         (matrix.columns.count & (loops.lanes - 1)) == 0;
}

/// `c = a * b`, perhaps plus `c`, without packing. The rows of all three are contiguous. Those of `b` are evenly
/// spaced, and may be read up to a whole vector.
template <class T>
void multiply_in_place(const ProductLoops<T>& loops, const Matrix& c, const Matrix& a, const Matrix& b,
                       bool accumulate) {
  BlockProduct<T> product;
  product.a = static_cast<const T*>(a.data);
  product.a_rows = a.rows;
  product.c = static_cast<T*>(c.data);
  product.c_rows = c.rows;
  product.first_row = 0;
  product.rows = c.rows.count;
  product.depth = b.rows.count;
  product.columns = c.columns.count;
  product.b = b.data;
  product.b_row_stride = b.rows.stride;
  product.b_panel_stride = loops.panel_width;
  product.bias = nullptr;
  product.accumulate = accumulate;
  product.streams_b = false;
  loops.multiply(product);
}

/// Asks memory for a matrix of a few short rows, which the processor would not foresee. g++ would drop a call that
/// only fetches, unless it is inlined.
template <class T>
[[gnu::always_inline]] inline void fetch_if_small(const Matrix& matrix) {
  constexpr auto line = static_cast<std::int64_t>(64 / sizeof(T));
  const std::int64_t width = matrix.columns.count;
  if (!matrix.data || matrix.rows.list || !matrix.columns.is_adjacent() || matrix.rows.count * width > 128 * line)
    return;
  for (std::int64_t row = 0; row < matrix.rows.count; ++row) {
    for (std::int64_t i = 0; i < width; i += line)
      __builtin_prefetch(static_cast<const T*>(matrix.data) + row * matrix.rows.stride + i);
  }
}

/// The options of a call, for one head.
struct ScoreOptions {
  /// Both have a row for each query and a column for each key, or no data.
  Matrix bias;
  Matrix mask;
  bool is_causal;
  /// The keys of the query in a row end at `positions[row] + head_start`.
  Offsets positions;
  std::int64_t head_start;
  std::int64_t window;

  /// The keys that the query in `row` may see.
  KeySpan visible(std::int64_t row) const {
    const std::int64_t end = std::max<std::int64_t>(positions[row] + head_start, 0);
    return {end > window ? end - window : 0, end};
  }

  /// The keys that any of the `count` queries from `first` on may see.
  KeySpan visible(std::int64_t first, std::int64_t count) const {
    KeySpan all = visible(first);
    for (std::int64_t row = first + 1; is_causal && row < first + count; ++row) {
      const KeySpan own = visible(row);
      all = {std::min(all.first, own.first), std::max(all.end, own.end)};
    }
    return all;
  }

  /// Adds the bias to the scores of the queries from `first` on, and hides the keys that they may not see. The matrix
  /// has a row for each query and a column for each key from `first_key` on, and lies within `size` elements.
  template <class T>
  void apply(const Matrix& matrix, std::int64_t first, std::int64_t first_key, std::int64_t size,
             Scratch<T>& memory) const {
    constexpr T hidden = -std::numeric_limits<T>::infinity();
    T* const scores = static_cast<T*>(matrix.data);
    const std::int64_t count = matrix.rows.count;
    const std::int64_t seen = matrix.columns.count;
    if (bias.data) {
      T* const added = memory.reserve(size);
      if (count * seen < size) std::fill_n(added, size, T{0});
      move_matrix({added, type_of<T>, matrix.rows, matrix.columns},
                  bias.row_range(first, count).column_range(first_key, seen));
#pragma omp simd
      for (std::int64_t i = 0; i < size; ++i) scores[i] = added[i] == hidden ? hidden : scores[i] + added[i];
    }
    if (!mask.data && !is_causal) return;
    const std::int64_t step = matrix.columns.stride;
    for (std::int64_t i = 0; i < count; ++i) {
      T* const row = scores + matrix.rows[i];
      const KeySpan own = visible(first + i);
      const std::int64_t begin = own.first - first_key;
      const std::int64_t end = own.end - first_key;
      for (std::int64_t j = 0; j < begin; ++j) row[j * step] = hidden;
      if (mask.data) {
        const std::int64_t stride = mask.columns.stride;
        const bool* const kept = static_cast<const bool*>(mask.data) + mask.rows[first + i] + first_key * stride;
        for (std::int64_t j = begin; j < end; ++j) {
          // A branch on a mask is hard to predict.
          const T choices[] = {hidden, row[j * step]};
          row[j * step] = choices[kept[j * stride]];
        }
      }
      for (std::int64_t j = end; j < seen; ++j) row[j * step] = hidden;
    }
  }
};

}  // namespace axial::detail::kernels::cpu

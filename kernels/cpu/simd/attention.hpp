// The vector loops of attention. Each query has a column of the matrices, and so a lane of the vectors.
#pragma once

#include <axial/backend/calls.hpp>

namespace axial::detail::kernels::cpu {

/// A dense matrix whose rows are whole vectors.
template <class T>
struct Columns {
  T* data;
  std::int64_t rows;
  std::int64_t count;
};

template <class T>
struct AttentionLoops {
  /// Makes each column its softmax, but for a factor, which it writes to `factors`. Minus infinity becomes 0.
  /// It needs room for twice as many factors.
  void (*exponentiate)(const Columns<T>& scores, T* factors);
  /// Multiplies each column by its factor. Returns whether all results are finite.
  bool (*scale)(const Columns<T>& columns, const T* factors);
};

/// `T` is `float` or `double`.
template <class T>
const AttentionLoops<T>& attention_loops();

}  // namespace axial::detail::kernels::cpu

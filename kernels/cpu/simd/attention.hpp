// The vector loops of attention. Many queries each have a column of the matrices, and so a lane of the vectors. Few
// queries each have a row.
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

/// The keys or the values of a head where they lie: `count` rows, each of `width` adjacent elements in whole vectors.
struct PairRows {
  const void* data;
  std::int64_t count;
  std::int64_t stride;
  std::int64_t width;
  /// The address of the rows that are likely to be read after these. It is only fetched, so it may lie anywhere.
  std::uintptr_t next;
};

/// The two products of a few queries, for one type of keys and values. Each of those comes from memory once. All other
/// matrices are dense, with a row for each of the `count` queries.
template <class T>
struct PairLoops {
  void (*score)(T* scores, const T* queries, std::int64_t count, const PairRows& keys);
  void (*combine)(T* results, const T* weights, std::int64_t count, const PairRows& values);
};

template <class T>
struct AttentionLoops {
  /// Makes each column its softmax, but for a factor, which it writes to `factors`. Minus infinity becomes 0.
  /// It needs room for twice as many factors.
  void (*exponentiate)(const Columns<T>& scores, T* factors);
  /// Multiplies each column by its factor. Returns whether all results are finite.
  bool (*scale)(const Columns<T>& columns, const T* factors);
  /// Makes each of `count` rows, times `factor`, a column of `out`. The last one fills the other columns. It may read
  /// each row up to a whole vector, and write as many rows.
  void (*turn)(const Columns<T>& out, const T* rows, std::int64_t count, std::int64_t stride, T factor);
  /// Finishes the softmax that `exponentiate` began. Then it makes the `adjoints` of the weights those of the scores,
  /// times `scale`. They are 0 where the weight is. `unscaled`, unless null, gets them without `scale`.
  void (*differentiate)(const Columns<T>& weights, T* factors, T* adjoints, T scale, T* unscaled);
  PairLoops<T> plain;
  PairLoops<T> halves;
  PairLoops<T> bfloats;

  /// The loops for keys and values of `type`, or null: for `double`, and if the processor cannot widen as it loads.
  const PairLoops<T>* reading(Type type) const {
    const PairLoops<T>& loops = type == Type::f16 ? halves : type == Type::bf16 ? bfloats : plain;
    return loops.score ? &loops : nullptr;
  }
};

/// `T` is `float` or `double`.
template <class T>
const AttentionLoops<T>& attention_loops();

}  // namespace axial::detail::kernels::cpu

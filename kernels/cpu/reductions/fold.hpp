// The plain loops of reductions: for rows that are short or strided, and for the types that have no vector loops.
#pragma once

#include <axial/backend/combine.hpp>

#include "common/nest.hpp"

namespace axial::detail::kernels::cpu {

/// Offsets and strides into the input, the totals, and the positions along the reduced axis.
struct FoldSteps {
  std::int64_t in;
  std::int64_t total;
  std::int64_t position;

  FoldSteps plus(std::int64_t count, const FoldSteps& step) const {
    return {in + count * step.in, total + count * step.total, position + count * step.position};
  }
};

/// A stack of elements, each of which goes to one of the totals.
struct Fold {
  Stack stack;
  FoldSteps start;
  FoldSteps layer;
  FoldSteps row;
  FoldSteps column;
};

template <class T>
bool is_nan(T value) {
  return value != value;  // NOLINT(misc-redundant-expression)
}

/// A sum, a product, or the largest or smallest, of elements that are stored as `T`.
template <class T, Reduction Kind>
struct Combining {
  using Total = std::conditional_t<is_float(type_of<T>), double, std::int64_t>;

  static void add(Total& total, T value, std::int64_t /*position*/) {
    total = combine(Kind, total, static_cast<Total>(static_cast<Computed<T>>(value)));
  }

  /// Takes `Count` elements, or if that is 0, `count`.
  template <int Count>
  AXIAL_INLINE static void add_line(Total& total, const T* in, std::int64_t stride, std::int64_t count,
                                    std::int64_t /*position*/) {
    Part part = identity<Part>(Kind);
    if (Count == 0 && count >= 2 * part_count) {
      part = stride == 1 ? of_many(in, std::integral_constant<int, 1>{}, count) : of_many(in, stride, count);
    } else {
      bool has_nan = false;
#pragma GCC unroll 4
      for (std::int64_t i = 0; i < Count; ++i) join(part, has_nan, in[i * stride]);
      // Unrolled, this would have more branches that depend on the length.
      for (std::int64_t i = 0; Count == 0 && i < count; ++i) join(part, has_nan, in[i * stride]);
      if (has_nan) part = std::numeric_limits<Part>::quiet_NaN();
    }
    total = combine<Total>(Kind, total, part);
  }

 private:
  static constexpr bool compares = Kind == Reduction::max || Kind == Reduction::min;
  using Part = std::conditional_t<compares, Computed<T>, Total>;
  static constexpr int part_count = sizeof(Part) == 1 ? 16 : 8;

  /// With NaN noted apart, a comparison needs no branch.
  AXIAL_INLINE static void join(Part& part, bool& has_nan, T stored) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8_t is a number
    const auto value = static_cast<Part>(static_cast<Computed<T>>(stored));
    if constexpr (compares) {
      part = Kind == Reduction::max ? std::max(part, value) : std::min(part, value);
      has_nan |= is_nan(value);
    } else {
      part = combine(Kind, part, value);
    }
  }

  /// The parts do not wait for each other, and the compiler vectorises them.
  template <class Stride>
  static Part of_many(const T* in, Stride stride, std::int64_t count) {
    Part parts[part_count];
    std::fill_n(parts, part_count, identity<Part>(Kind));
    bool has_nan = false;
    std::int64_t i = 0;
    for (; i + part_count <= count; i += part_count) {
      for (int k = 0; k < part_count; ++k) join(parts[k], has_nan, in[(i + k) * stride]);
    }
    for (; i < count; ++i) join(parts[0], has_nan, in[i * stride]);
    for (int k = 1; k < part_count; ++k) parts[0] = combine(Kind, parts[0], parts[k]);
    return has_nan ? std::numeric_limits<Part>::quiet_NaN() : parts[0];
  }
};

/// The first largest or smallest element so far, or the first NaN.
template <class Value>
struct Record {
  Value value;
  /// -1 while there is none.
  std::int64_t position;
};

template <class T, bool Largest>
struct Finding {
  using Value = Computed<T>;
  using Total = Record<Value>;

  static void add(Total& record, T stored, std::int64_t position) {
    const auto value = static_cast<Value>(stored);
    if (record.position < 0 || (!(Largest ? value <= record.value : value >= record.value) && !is_nan(record.value)))
      record = {value, position};
  }

  template <int Count>
  AXIAL_INLINE static void add_line(Total& record, const T* in, std::int64_t stride, std::int64_t count,
                                    std::int64_t position) {
    auto best = static_cast<Value>(in[0]);
    std::int64_t at = 0;
    bool has_nan = is_nan(best);
    // Without a branch, as the records of a short line are not predictable.
#pragma GCC unroll 4
    for (std::int64_t i = 1; i < (Count > 0 ? Count : count); ++i) {
      const auto value = static_cast<Value>(in[i * stride]);
      at = std::max(at, i * (Largest ? value > best : value < best));
      best = Largest ? std::max(best, value) : std::min(best, value);
      has_nan |= is_nan(value);
    }
    if (has_nan) {
      for (at = 0; !is_nan(static_cast<Value>(in[at * stride]));) ++at;
    }
    add(record, in[at * stride], position + at);
  }
};

/// Folds lines of `Count` elements, or of any number, which are the rows or the columns.
template <class How, int Count, class T>
void fold_lines(const Fold& given, bool are_columns, const T* in, typename How::Total* totals) {
  // Local copies, which the stores cannot alias.
  const Fold fold = given;
  const Counts lines = are_columns ? fold.stack.columns : fold.stack.rows;
  const Counts lengths = are_columns ? fold.stack.rows : fold.stack.columns;
  const FoldSteps across = are_columns ? fold.column : fold.row;
  const FoldSteps along = are_columns ? fold.row : fold.column;
  // So many rows are still in the cache when their next column's turn comes.
  const std::int64_t band = are_columns ? 256 : lengths.most;
  for (std::int64_t layer = 0; layer < fold.stack.layers; ++layer) {
    const std::int64_t count = lines[layer];
    const std::int64_t length = Count > 0 ? Count : lengths[layer];
    for (std::int64_t done = 0; done<length; done += Count> 0 ? Count : band) {
      FoldSteps at = fold.start.plus(layer, fold.layer).plus(done, along);
      for (std::int64_t line = 0; line < count; ++line, at = at.plus(1, across))
        How::template add_line<Count>(totals[at.total], in + at.in, along.in, std::min(band, length - done),
                                      at.position);
    }
  }
}

template <class How, class T>
void fold_plainly(const Fold& fold, const T* in, typename How::Total* totals) {
  const bool are_columns = fold.column.total != 0;
  if (!are_columns || (fold.row.total == 0 && fold.stack.rows.most > 1 && fold.stack.columns.most < 16)) {
    const Counts& lengths = are_columns ? fold.stack.rows : fold.stack.columns;
    if constexpr (std::is_same_v<T, float>) {
      if (!lengths.lengths && lengths.most == 2) return fold_lines<How, 2>(fold, are_columns, in, totals);
      if (!lengths.lengths && lengths.most == 3) return fold_lines<How, 3>(fold, are_columns, in, totals);
      if (!lengths.lengths && lengths.most == 4) return fold_lines<How, 4>(fold, are_columns, in, totals);
    }
    return fold_lines<How, 0>(fold, are_columns, in, totals);
  }
  for (std::int64_t layer = 0; layer < fold.stack.layers; ++layer) {
    for (std::int64_t r = 0; r < fold.stack.rows[layer]; ++r) {
      const FoldSteps step = fold.column;
      FoldSteps at = fold.start.plus(layer, fold.layer).plus(r, fold.row);
      for (std::int64_t c = fold.stack.columns[layer]; c > 0; --c, at = at.plus(1, step))
        How::add(totals[at.total], in[at.in], at.position);
    }
  }
}

}  // namespace axial::detail::kernels::cpu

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

/// A sum, a product, or the largest or smallest, of elements that are stored as `T`.
template <class T, Reduction Kind>
struct Combining {
  using Total = std::conditional_t<is_float(type_of<T>), double, std::int64_t>;

  static void add(Total& total, T value, std::int64_t /*position*/) {
    total = combine(Kind, total, static_cast<Total>(static_cast<Computed<T>>(value)));
  }

  static void add_line(Total& total, const T* in, std::int64_t stride, std::int64_t count, std::int64_t /*position*/) {
    using Part = std::conditional_t<Kind == Reduction::max || Kind == Reduction::min, Computed<T>, Total>;
    constexpr int part_count = sizeof(Part) == 1 ? 16 : 8;
    Total own = total;
    std::int64_t i = 0;
    if (count >= 2 * part_count) {
      // These do not wait for each other, and the compiler vectorises them.
      Part parts[part_count];
      std::fill_n(parts, part_count, identity<Part>(Kind));
      const auto add_all = [&](auto step) {
        for (; i + part_count <= count; i += part_count) {
          for (int k = 0; k < part_count; ++k)
            parts[k] = combine(Kind, parts[k], static_cast<Part>(static_cast<Computed<T>>(in[(i + k) * step])));
        }
      };
      stride == 1 ? add_all(std::integral_constant<int, 1>{}) : add_all(stride);
      for (const Part part : parts) own = combine<Total>(Kind, own, part);
    }
    for (; i < count; ++i) add(own, in[i * stride], 0);
    total = own;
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

  /// Without a branch, as records are not predictable.
  static void add(Total& record, T stored, std::int64_t position) {
    const auto value = static_cast<Value>(stored);
    const bool is_better = !(Largest ? value <= record.value : value >= record.value);
    const bool holds_nan = record.value != record.value;  // NOLINT(misc-redundant-expression)
    const std::int64_t wins = -static_cast<std::int64_t>((is_better & !holds_nan) | (record.position < 0));
    const Value both[] = {record.value, value};
    record.value = both[-wins];
    record.position += (position - record.position) & wins;
  }

  static void add_line(Total& record, const T* in, std::int64_t stride, std::int64_t count, std::int64_t position) {
    Total own = record;
    for (std::int64_t i = 0; i < count; ++i) add(own, in[i * stride], position + i);
    record = own;
  }
};

template <class How, class T>
void fold_plainly(const Fold& given, const T* in, typename How::Total* totals) {
  // So many rows are still in the cache when their next column's turn comes.
  constexpr std::int64_t band = 256;
  // A local copy, which the stores cannot alias.
  const Fold fold = given;
  const bool runs_down = fold.row.total == 0 && fold.column.total != 0 && fold.stack.columns.most < 16;
  for (std::int64_t layer = 0; layer < fold.stack.layers; ++layer) {
    const std::int64_t rows = fold.stack.rows[layer];
    const std::int64_t columns = fold.stack.columns[layer];
    const FoldSteps start = fold.start.plus(layer, fold.layer);
    for (std::int64_t r = 0; r < rows; r += runs_down ? band : 1) {
      const FoldSteps row = start.plus(r, fold.row);
      if (fold.column.total == 0) {
        How::add_line(totals[row.total], in + row.in, fold.column.in, columns, row.position);
        continue;
      }
      for (std::int64_t c = 0; c < columns; ++c) {
        const FoldSteps at = row.plus(c, fold.column);
        if (runs_down)
          How::add_line(totals[at.total], in + at.in, fold.row.in, std::min(band, rows - r), at.position);
        else
          How::add(totals[at.total], in[at.in], at.position);
      }
    }
  }
}

}  // namespace axial::detail::kernels::cpu

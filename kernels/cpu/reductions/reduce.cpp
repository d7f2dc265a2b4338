// Reductions. Each walks its input once, in memory order, and adds what it finds to wide totals, one per result.
#include <atomic>

#include "fold.hpp"
#include "memory.hpp"
#include "move.hpp"
#include "padding.hpp"
#include "simd/reduce.hpp"
#include "threads.hpp"

namespace axial::detail::kernels::cpu {
namespace {

enum Slot { in_slot, total_slot, position_slot };

/// Bools are read as bytes, since those in the padding may be no valid bools.
template <class T>
using Read = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;

/// The loops over the input of a call, the totals and the positions.
class Plan {
 public:
  explicit Plan(const Reduce& call) : call_(call), nest_(nest_for(call)) {}

  const Nest& nest() const { return nest_; }

  template <class Visit>
  void for_each_fold(const Window& window, const Visit& visit) const {
    const auto steps = [](auto of) { return FoldSteps{of(in_slot), of(total_slot), of(position_slot)}; };
    nest_.for_each_stack(window, [&](const std::int64_t* offsets, const Stack& stack) {
      visit(Fold{stack, steps([&](Slot slot) { return offsets[slot]; }),
                 steps([&](Slot slot) { return nest_.layer_stride(slot); }),
                 steps([&](Slot slot) { return nest_.row_stride(slot); }),
                 steps([&](Slot slot) { return nest_.column_stride(slot); })});
    });
  }

  /// Whether the rows of a fold suit the vector loops.
  bool has_vectors(const Fold& fold) const {
    return is_float(call_.in.type) && fold.column.in == 1 && fold.column.total <= 1 &&
           fold.stack.columns.most >= (fold.column.total == 0 ? 16 : 8);
  }

  /// Calls `visit(values, at, rows, columns)` for blocks of those rows, in the type in which they are computed.
  template <class T, class Visit>
  void for_each_block(const Fold& fold, const Visit& visit) const {
    constexpr std::int64_t chunk = 512;
    T widened[chunk];
    for (std::int64_t layer = 0; layer < fold.stack.layers; ++layer) {
      const std::int64_t rows = fold.stack.rows[layer];
      const std::int64_t columns = fold.stack.columns[layer];
      const FoldSteps start = fold.start.plus(layer, fold.layer);
      if (call_.in.type == type_of<T>) {
        if (columns > 0) visit(static_cast<const T*>(call_.in.data) + start.in, start, rows, columns);
        continue;
      }
      for (std::int64_t row = 0; row < rows; ++row) {
        for (std::int64_t column = 0; column < columns; column += chunk) {
          const FoldSteps at = start.plus(row, fold.row).plus(column, fold.column);
          const std::int64_t count = std::min(chunk, columns - column);
          convert(widened, type_of<T>, address(call_.in, at.in), call_.in.type, count);
          visit(widened, at, 1, count);
        }
      }
    }
  }

 private:
  static Nest nest_for(const Reduce& call) {
    // An operand that moves by 1 along the reduced axis has the position as its offset.
    std::int64_t position[max_joint_rank] = {};
    if (call.kind == Reduction::argmax || call.kind == Reduction::argmin) position[__builtin_ctz(call.gone)] = 1;
    return {call.domain, all_axes(call.domain), {call.in.strides, call.out.strides, position}};
  }

  const Reduce& call_;
  Nest nest_;
};

/// Calls `task(first, count)` for parts of the results.
template <class Task>
void for_results(std::int64_t count, const Task& task) {
  constexpr std::int64_t part = 4096;
  parallel_for(threads_for(2 * static_cast<double>(count)), divide_up(count, part),
               [&](std::int64_t i) { task(i * part, std::min(part, count - i * part)); });
}

template <class Visit>
void with_kind(Reduction kind, const Visit& visit) {
  switch (kind) {
    case Reduction::sum: return visit(std::integral_constant<Reduction, Reduction::sum>{});
    case Reduction::prod: return visit(std::integral_constant<Reduction, Reduction::prod>{});
    case Reduction::max: return visit(std::integral_constant<Reduction, Reduction::max>{});
    default: return visit(std::integral_constant<Reduction, Reduction::min>{});
  }
}

void add_fold(const Reduce& call, Reduction kind, const Plan& plan, const Fold& fold, void* totals) {
  if (plan.has_vectors(fold)) {
    return with_computed_float(call.in.type, [&](auto zero) {
      using T = decltype(zero);
      const auto reduce = reduce_loops<T>().reduce;
      plan.for_each_block<T>(fold, [&](const T* values, const FoldSteps& at, std::int64_t rows, std::int64_t columns) {
        reduce({kind, values, fold.row.in, rows, columns, static_cast<double*>(totals) + at.total, fold.row.total,
                fold.column.total});
      });
    });
  }
  with_type(call.in.type, [&](auto element) {
    using T = Read<decltype(element)>;
    with_kind(kind, [&](auto known) {
      using How = Combining<T, decltype(known)::value>;
      fold_plainly<How>(fold, static_cast<const T*>(call.in.data), static_cast<typename How::Total*>(totals));
    });
  });
}

/// How many entries each mean of a ragged input has.
Scratch<std::int64_t> count_entries(const Plan& plan, std::int64_t count) {
  Scratch<std::int64_t> counts(count);
  std::fill_n(counts.data(), count, 0);
  plan.for_each_fold({}, [&](const Fold& fold) {
    for (std::int64_t layer = 0; layer < fold.stack.layers; ++layer) {
      const std::int64_t rows = fold.stack.rows[layer];
      const std::int64_t columns = fold.stack.columns[layer];
      const std::int64_t each = (fold.row.total == 0 ? rows : 1) * (fold.column.total == 0 ? columns : 1);
      std::int64_t* const first = &counts[fold.start.plus(layer, fold.layer).total];
      for (std::int64_t r = 0; r < (fold.row.total == 0 ? 1 : rows); ++r) {
        for (std::int64_t c = 0; c < (fold.column.total == 0 ? 1 : columns); ++c)
          first[r * fold.row.total + c * fold.column.total] += each;
      }
    }
  });
  return counts;
}

template <class Wide>
void accumulate(const Reduce& call, std::int64_t count) {
  const Reduction kind = call.kind == Reduction::mean ? Reduction::sum : call.kind;
  const Plan plan(call);
  const double elements = volume(call.domain, all_axes(call.domain));
  const auto add_window = [&](const Window& window, Wide* totals) {
    plan.for_each_fold(window, [&](const Fold& fold) { add_fold(call, kind, plan, fold, totals); });
  };

  // Few results of much input are summed in parts. The shape alone decides the parts, so threads change no bit.
  const bool in_parts = count <= 4096 && elements >= std::max(static_cast<double>(count) * 1024, 262144.0);
  const std::vector<Window> parts = in_parts ? plan.nest().cut(32, -1) : std::vector<Window>();
  const auto part_count = in_parts ? static_cast<std::int64_t>(parts.size()) : 1;
  const std::int64_t spacing = round_up(count, 8);
  const Scratch<Wide> totals(spacing * part_count);
  Wide nothing{};
  with_type(call.in.type,
            // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8_t is a number
            [&](auto element) { nothing = static_cast<Wide>(identity<Computed<decltype(element)>>(kind)); });
  for_results(spacing * part_count, [&](std::int64_t first, std::int64_t some) {
    move_run(&totals[first], type_of<Wide>, 1, &nothing, type_of<Wide>, 0, some);
  });
  if (in_parts) {
    parallel_for(threads_for(elements), part_count,
                 [&](std::int64_t part) { add_window(parts.data()[part], &totals[part * spacing]); });
    for (std::int64_t part = 1; part < part_count; ++part) {
      for (std::int64_t i = 0; i < count; ++i) totals[i] = combine(kind, totals[i], totals[part * spacing + i]);
    }
  } else {
    parallel(plan.nest(), elements, total_slot, [&](const Window& window) { add_window(window, totals.data()); });
  }

  const bool counts_vary = call.kind == Reduction::mean && parents_of(call.domain, all_axes(call.domain)) != 0;
  const Scratch<std::int64_t> counts = counts_vary ? count_entries(plan, count) : Scratch<std::int64_t>();
  for_results(count, [&](std::int64_t first, std::int64_t some) {
    Wide* const own = &totals[first];
    if (counts_vary) {
      for (std::int64_t i = 0; i < some; ++i) own[i] /= static_cast<Wide>(std::max<std::int64_t>(counts[first + i], 1));
    } else if (call.kind == Reduction::mean) {
      const auto divisor = static_cast<Wide>(std::max(volume(call.domain, call.gone), 1.0));
#pragma omp simd
      for (std::int64_t i = 0; i < some; ++i) own[i] /= divisor;
    }
    convert(address(call.out, first), call.out.type, own, type_of<Wide>, some);
  });
}

/// Lets the vector loops find the best of each row, or of each column, which then meets the record.
template <class How, class T>
void find_with_vectors(const Plan& plan, const Fold& fold, bool largest, Record<T>* records) {
  constexpr std::int64_t chunk = 256;
  plan.for_each_block<T>(fold, [&](const T* values, const FoldSteps& start, std::int64_t rows, std::int64_t columns) {
    if (fold.column.total == 0) {
      for (std::int64_t r = 0; r < rows; ++r) {
        const FoldSteps at = start.plus(r, fold.row);
        const T* const row = values + r * fold.row.in;
        const std::int64_t best = reduce_loops<T>().find_in_row(row, columns, largest);
        How::add(records[at.total], row[best], at.position + best);
      }
      return;
    }
    T best_rows[chunk];
    for (std::int64_t r = 0; r < rows; r += chunk) {
      for (std::int64_t c = 0; c < columns; c += chunk) {
        const T* const corner = values + r * fold.row.in + c;
        const std::int64_t width = std::min(chunk, columns - c);
        reduce_loops<T>().find_in_columns(best_rows, corner, fold.row.in, std::min(chunk, rows - r), width, largest);
        for (std::int64_t i = 0; i < width; ++i) {
          const auto best = static_cast<std::int64_t>(best_rows[i]);
          How::add(records[start.total + c + i], corner[best * fold.row.in + i], start.position + r + best);
        }
      }
    }
  });
}

/// Finds the first largest or smallest element, or the first NaN. Leaves -1 where there is nothing, and returns whether
/// that is nowhere, not even in the padding.
template <class T, bool Largest>
bool find_extremes(const Reduce& call, std::int64_t count) {
  using Value = Computed<T>;
  const Plan plan(call);
  const Scratch<Record<Value>> records(count);
  for_results(count, [&](std::int64_t first, std::int64_t some) {
    std::fill_n(&records[first], some, Record<Value>{Value{}, -1});
  });
  parallel(plan.nest(), 2 * volume(call.domain, all_axes(call.domain)), total_slot, [&](const Window& window) {
    plan.for_each_fold(window, [&](const Fold& fold) {
      if constexpr (is_float(type_of<T>)) {
        if (plan.has_vectors(fold) && (fold.column.total == 0 || (fold.row.total == 0 && fold.stack.rows.most > 1)))
          return find_with_vectors<Finding<Value, Largest>>(plan, fold, Largest, records.data());
      }
      fold_plainly<Finding<T, Largest>>(fold, static_cast<const T*>(call.in.data), records.data());
    });
  });
  std::atomic<bool> is_whole{true};
  for_results(count, [&](std::int64_t first, std::int64_t some) {
    std::int64_t* const positions = static_cast<std::int64_t*>(call.out.data) + first;
    std::int64_t least = 0;
    for (std::int64_t i = 0; i < some; ++i) least = std::min(least, positions[i] = records[first + i].position);
    if (least < 0) is_whole = false;
  });
  return is_whole;
}

/// Whether the results in the padding may as well be computed: they are made of padding alone, and nothing else is.
bool runs_over_padding(const Reduce& call) {
  const Domain& domain = call.domain;
  const bool mixes = parents_of(domain, call.gone) != 0 || (parents_of(domain, all_axes(domain)) & call.gone) != 0;
  return !mixes && is_padding_cheap(domain, call.in.strides);
}

}  // namespace

bool run(const Reduce& call) {
  std::int64_t result_strides[max_joint_rank];
  const std::int64_t count = dense_strides(call.result, result_strides);
  if (count == 0) return true;
  if (runs_over_padding(call)) {
    Reduce padded = call;
    padded.domain = with_padding(call.domain);
    return run(padded);
  }
  if (call.kind == Reduction::argmax || call.kind == Reduction::argmin) {
    bool is_whole = false;
    with_type(call.in.type, [&](auto element) {
      using T = Read<decltype(element)>;
      is_whole =
          call.kind == Reduction::argmax ? find_extremes<T, true>(call, count) : find_extremes<T, false>(call, count);
    });
    return is_whole || all_found(call.result, static_cast<const std::int64_t*>(call.out.data));
  }
  if (is_float(call.in.type))
    accumulate<double>(call, count);
  else
    accumulate<std::int64_t>(call, count);
  return true;
}

}  // namespace axial::detail::kernels::cpu

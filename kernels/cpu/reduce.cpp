// Reductions. Each walks its input once, in memory order, and adds what it finds to wide totals, one per result.
#include <axial/backend/combine.hpp>
#include <cmath>

#include "memory.hpp"
#include "move.hpp"
#include "simd/reduce.hpp"
#include "threads.hpp"

namespace axial::detail::kernels::cpu {
namespace {

enum Slot { in_slot, total_slot, position_slot };

constexpr std::int64_t chunk_size = 512;

/// Calls `visit(values, offset, count)` for pieces of the rows of a block, converted to `Wide`.
/// `offset(slot)` is where the piece starts in that operand.
template <class Wide, class Visit>
void for_each_chunk(const Reduce& call, const Nest& nest, const Cursor& cursor, std::int64_t rows, std::int64_t columns,
                    Visit visit) {
  Wide values[chunk_size];
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t column = 0; column < columns; column += chunk_size) {
      const auto offset = [&](Slot slot) {
        return cursor.offsets[slot] + row * nest.row_stride(slot) + column * nest.column_stride(slot);
      };
      const std::int64_t count = std::min(chunk_size, columns - column);
      move_run(values, type_of<Wide>, 1, address(call.in, offset(in_slot)), call.in.type, nest.column_stride(in_slot),
               count);
      visit(values, offset, count);
    }
  }
}

template <class Wide>
void add_singly(Reduction kind, Wide* totals, std::int64_t stride, const Wide* values, std::int64_t count) {
  if (stride == 0) {
    Wide total = *totals;
    for (std::int64_t i = 0; i < count; ++i) total = combine(kind, total, values[i]);
    *totals = total;
  } else {
    for (std::int64_t i = 0; i < count; ++i) totals[i * stride] = combine(kind, totals[i * stride], values[i]);
  }
}

template <class Wide>
void add_block(const Reduce& call, Reduction kind, const Nest& nest, const Cursor& cursor, std::int64_t rows,
               std::int64_t columns, Wide* totals) {
  const std::int64_t stride = nest.column_stride(total_slot);
  if constexpr (std::is_same_v<Wide, double>) {
    if (stride <= 1) {
      return with_computed_float(call.in.type, [&](auto zero) {
        using T = decltype(zero);
        const auto reduce = reduce_loops<T>().reduce;
        if (call.in.type == type_of<T> && nest.column_stride(in_slot) == 1) {
          BlockReduction<T> block{};
          block.kind = kind;
          block.in = static_cast<const T*>(call.in.data) + cursor.offsets[in_slot];
          block.row_stride = nest.row_stride(in_slot);
          block.rows = rows;
          block.columns = columns;
          block.totals = totals + cursor.offsets[total_slot];
          block.total_row_stride = nest.row_stride(total_slot);
          block.total_column_stride = stride;
          return reduce(block);
        }
        for_each_chunk<T>(call, nest, cursor, rows, columns, [&](const T* values, auto offset, std::int64_t count) {
          BlockReduction<T> block{};
          block.kind = kind;
          block.in = values;
          block.rows = 1;
          block.columns = count;
          block.totals = totals + offset(total_slot);
          block.total_column_stride = stride;
          reduce(block);
        });
      });
    }
  }
  for_each_chunk<Wide>(call, nest, cursor, rows, columns, [&](const Wide* values, auto offset, std::int64_t count) {
    add_singly(kind, totals + offset(total_slot), stride, values, count);
  });
}

/// Turns sums into means.
void divide_by_counts(const Reduce& call, const Nest& nest, double* totals, std::int64_t count) {
  const Domain& domain = call.domain;
  if (std::none_of(domain.axes, domain.axes + domain.rank, [](const Extent& extent) { return extent.lengths; })) {
    const double divisor = std::max(volume(domain, call.gone), 1.0);
    for (std::int64_t i = 0; i < count; ++i) totals[i] /= divisor;
    return;
  }
  const Scratch<std::int64_t> counts(count);
  std::fill_n(counts.data(), count, 0);
  const std::int64_t row_stride = nest.row_stride(total_slot);
  const std::int64_t column_stride = nest.column_stride(total_slot);
  Cursor cursor = nest.start();
  nest.for_each_block(cursor, {}, [&](std::int64_t rows, std::int64_t columns) {
    const std::int64_t each = (row_stride == 0 ? rows : 1) * (column_stride == 0 ? columns : 1);
    for (std::int64_t row = 0; row < (row_stride == 0 ? 1 : rows); ++row) {
      for (std::int64_t column = 0; column < (column_stride == 0 ? 1 : columns); ++column) {
        counts[cursor.offsets[total_slot] + row * row_stride + column * column_stride] += each;
      }
    }
  });
  for (std::int64_t i = 0; i < count; ++i) totals[i] /= static_cast<double>(std::max<std::int64_t>(counts[i], 1));
}

template <class Wide>
void accumulate(const Reduce& call, std::int64_t count) {
  const Reduction kind = call.kind == Reduction::mean ? Reduction::sum : call.kind;
  const Nest nest(call.domain, all_axes(call.domain), {call.in.strides, call.out.strides});
  const double elements = volume(call.domain, all_axes(call.domain));
  const auto add_window = [&](const Window& window, Wide* totals) {
    Cursor cursor = nest.start();
    nest.for_each_block(cursor, window, [&](std::int64_t rows, std::int64_t columns) {
      add_block(call, kind, nest, cursor, rows, columns, totals);
    });
  };

  // Few results of much input are summed in parts. The shape alone decides the parts, so threads change no bit.
  const bool in_parts = count <= 4096 && elements >= std::max(static_cast<double>(count) * 1024, 262144.0);
  const std::vector<Window> parts = in_parts ? nest.cut(32, -1) : std::vector<Window>(1);
  const auto part_count = static_cast<std::int64_t>(parts.size());
  const std::int64_t spacing = round_up(count, 8);
  const Scratch<Wide> totals(spacing * part_count);
  with_type(call.in.type, [&](auto element) {
    using T = Computed<decltype(element)>;
    std::fill_n(totals.data(), spacing * part_count, static_cast<Wide>(identity<T>(kind)));
  });
  if (in_parts) {
    parallel_for(threads_for(elements), part_count,
                 [&](std::int64_t part) { add_window(parts.data()[part], &totals[part * spacing]); });
    for (std::int64_t part = 1; part < part_count; ++part)
      add_singly(kind, totals.data(), 1, &totals[part * spacing], count);
  } else {
    parallel(nest, elements, total_slot, [&](const Window& window) { add_window(window, totals.data()); });
  }
  if constexpr (std::is_same_v<Wide, double>) {
    if (call.kind == Reduction::mean) divide_by_counts(call, nest, totals.data(), count);
  }
  convert(call.out.data, call.out.type, totals.data(), type_of<Wide>, count);
}

/// Finds the first largest or smallest element, or the first NaN. Leaves -1 where there is nothing.
template <class T, bool Largest>
void find_extreme(const Reduce& call, std::int64_t count) {
  // An operand that moves by 1 along the reduced axis has the position as its offset.
  std::int64_t position[max_joint_rank] = {};
  position[__builtin_ctz(call.gone)] = 1;
  const Nest nest(call.domain, all_axes(call.domain), {call.in.strides, call.out.strides, position});
  auto* winners = static_cast<std::int64_t*>(call.out.data);
  const Scratch<T> best(count);
  std::fill_n(winners, count, -1);
  const auto beats = [](T value, T holder) {
    return !(Largest ? value <= holder : value >= holder) && !std::isnan(holder);
  };
  parallel(nest, volume(call.domain, all_axes(call.domain)), total_slot, [&](const Window& window) {
    const std::int64_t stride = nest.column_stride(total_slot);
    const std::int64_t step = nest.column_stride(position_slot);
    Cursor cursor = nest.start();
    nest.for_each_block(cursor, window, [&](std::int64_t rows, std::int64_t columns) {
      for_each_chunk<T>(call, nest, cursor, rows, columns, [&](const T* values, auto offset, std::int64_t width) {
        const std::int64_t first = offset(total_slot);
        const std::int64_t start = offset(position_slot);
        if constexpr (std::is_floating_point_v<T>) {
          // Most pieces of a long row hold no new record, which the vector loop finds out quickly.
          if (stride == 0 && winners[first] >= 0) {
            double record = best[first];
            BlockReduction<T> block{};
            block.kind = Largest ? Reduction::max : Reduction::min;
            block.in = values;
            block.rows = 1;
            block.columns = width;
            block.totals = &record;
            reduce_loops<T>().reduce(block);
            if (record == best[first]) return;
          }
        }
        for (std::int64_t i = 0; i < width; ++i) {
          const std::int64_t at = first + i * stride;
          if (winners[at] >= 0 && !beats(values[i], best[at])) continue;
          best[at] = values[i];
          winners[at] = start + i * step;
        }
      });
    });
  });
}

template <class T>
bool find_extremes(const Reduce& call, std::int64_t count) {
  if (call.kind == Reduction::argmax)
    find_extreme<T, true>(call, count);
  else
    find_extreme<T, false>(call, count);
  return all_found(call.result, static_cast<const std::int64_t*>(call.out.data));
}

}  // namespace

bool run(const Reduce& call) {
  std::int64_t result_strides[max_joint_rank];
  const std::int64_t count = dense_strides(call.result, result_strides);
  if (count == 0) return true;
  if (call.kind == Reduction::argmax || call.kind == Reduction::argmin) {
    if (!is_float(call.in.type)) return find_extremes<std::int64_t>(call, count);
    if (call.in.type == Type::f64) return find_extremes<double>(call, count);
    return find_extremes<float>(call, count);
  }
  if (is_float(call.in.type))
    accumulate<double>(call, count);
  else
    accumulate<std::int64_t>(call, count);
  return true;
}

}  // namespace axial::detail::kernels::cpu

// Walking the lines of a call along its `axis`.
#pragma once

#include "threads.hpp"

namespace axial::detail::kernels::cpu {

/// Neighbouring lines of one length. Offsets and strides count elements.
struct Lines {
  std::int64_t out_offset;
  std::int64_t in_offset;
  /// From one line to the next.
  std::int64_t out_stride;
  std::int64_t in_stride;
  std::int64_t count;
  std::int64_t length;
};

/// For a nest of a result, an input and the numbers of the sequences, calls `visit(out, in, sequence, count)` with the
/// offsets of `count` neighbours in the innermost loop that are of one sequence.
template <class Visit>
void for_each_row(const Nest& nest, const Window& window, Visit visit) {
  const auto strides_of = [&](int operand) {
    return std::array{nest.layer_stride(operand), nest.row_stride(operand), nest.column_stride(operand)};
  };
  nest.for_each_stack(window, [&](const std::int64_t* at, const Stack& stack) {
    const std::array strides{strides_of(0), strides_of(1), strides_of(2)};
    for (std::int64_t layer = 0; layer < stack.layers; ++layer) {
      const std::int64_t columns = stack.columns[layer];
      const std::int64_t count = strides[2][2] == 0 ? columns : 1;
      for (std::int64_t row = 0, rows = stack.rows[layer]; row < rows; ++row) {
        for (std::int64_t column = 0; column < columns; column += count) {
          const auto offset = [&](std::size_t i) {
            return at[i] + layer * strides[i][0] + row * strides[i][1] + column * strides[i][2];
          };
          visit(offset(0), offset(1), offset(2), count);
        }
      }
    }
  });
}

/// Covers the call's domain with `Lines`, on as many threads as a job of `cost` deserves. Each task passes its lines to
/// a visitor of its own, which `make_visitor()` gives.
template <class Call, class MakeVisitor>
void for_each_lines(const Call& call, double cost, const MakeVisitor& make_visitor) {
  const Domain& domain = call.domain;
  const Extent& along = domain.axes[call.axis];
  std::int64_t numbers[max_joint_rank] = {};
  number_sequences(domain, along, numbers);
  const Nest nest(domain, all_axes(domain) & ~axis_bit(call.axis), {call.out.strides, call.in.strides, numbers});
  parallel(nest, cost, 0, [&](const Window& window) {
    auto visit = make_visitor();
    for_each_row(nest, window, [&](std::int64_t out, std::int64_t in, std::int64_t sequence, std::int64_t count) {
      Lines lines{out, in, nest.column_stride(0), nest.column_stride(1), count, along.size};
      if (along.lengths) lines.length = along.lengths[sequence];
      if (lines.length > 0) visit(lines);
    });
  });
}

}  // namespace axial::detail::kernels::cpu

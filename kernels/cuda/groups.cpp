// The run-time numbers of the kernels' loops.
#include <algorithm>
#include <axial/backend/cuda/groups.hpp>
#include <cstdlib>

#include "common/nest.hpp"

namespace axial::detail::kernels::cuda {
namespace {

/// The stride along `group` of the number of a sequence of `extent`.
std::int64_t sequence_stride(const Domain& domain, const Extent& extent, const Group& group) {
  std::int64_t stride = 1;
  for (int i = extent.parent_count - 1; i >= 0; stride *= domain.axes[extent.parents[i--]].size) {
    if (group.axes == axis_bit(extent.parents[i])) return stride;
  }
  return 0;
}

}  // namespace

std::int64_t count_of(const Domain& domain, Axes axes) {
  std::int64_t count = 1;
  for (int axis = 0; axis < domain.rank; ++axis) count *= (axes & axis_bit(axis)) != 0 ? domain.axes[axis].size : 1;
  return count;
}

bool has_parent(const Domain& domain, Axes axes) { return (parents_of(domain, all_axes(domain)) & axes) != 0; }

bool is_vectorizable(const Domain& domain, const Operand& operand, const Group& row, int width) {
  bool aligned =
      operand.strides[row.inner] == 1 &&
      reinterpret_cast<std::uintptr_t>(operand.data) % static_cast<std::uintptr_t>(width * size_of(operand.type)) == 0;
  for (int axis = 0; axis < domain.rank; ++axis) {
    aligned = aligned &&
              ((row.axes & axis_bit(axis)) != 0 || domain.axes[axis].size == 1 || operand.strides[axis] % width == 0);
  }
  return aligned;
}

Divisor divisor_of(std::int64_t value) {
  // Rounded up, 2^(63 + shift) / value has 64 bits, and its error times a 63-bit number stays below one step.
  __extension__ using Long = unsigned __int128;
  const int shift = log2_up(value);
  const auto divisor = static_cast<std::uint64_t>(std::max<std::int64_t>(value, 1));
  return {value, static_cast<std::uint64_t>(((Long{1} << (63 + shift)) + divisor - 1) / divisor), shift};
}

Groups regroup(const Domain& domain, const Operand* const* operands, int operand_count, Axes axes) {
  SmallVector<int> order;
  for (int axis = 0; axis < domain.rank; ++axis) {
    if ((axes & axis_bit(axis)) == 0) continue;
    if (domain.axes[axis].size != 1 || domain.axes[axis].lengths) order.push_back(axis);
  }
  const auto reach = [&](int axis) { return std::abs(operands[0]->strides[axis]); };
  std::sort(order.begin(), order.end(),
            [&](int a, int b) { return reach(a) != reach(b) ? reach(a) > reach(b) : a < b; });
  Groups groups;
  for (const int axis : order) {
    const int outer = groups.last().inner;
    const auto is_adjacent = [&](const Operand* operand) {
      return operand->strides[outer] == operand->strides[axis] * domain.axes[axis].size;
    };
    groups.add(axis, groups.count > 0 && !domain.axes[axis].lengths &&
                         !has_parent(domain, axis_bit(outer) | axis_bit(axis)) &&
                         std::all_of(operands, operands + operand_count, is_adjacent));
  }
  return groups;
}

Packing describe(const LoopTables& tables, const Groups& groups, int width, const Domain& domain, Axes ragged,
                 const Operand* const* operands, int operand_count) {
  const Group last = groups.last();
  Packing packing{1, count_of(domain, last.axes), 1, has_parent(domain, last.axes)};
  const std::int64_t packs = divide_up(packing.size, width);
  for (int loop = 0; loop < tables.rank; ++loop) {
    const int number = loop - (tables.rank - groups.count);
    const Group group = number < 0 ? Group{} : groups.at[number];
    tables.steps[loop] = divisor_of(loop == tables.rank - 1 ? packs : count_of(domain, group.axes));
    packing.count *= tables.steps[loop].value;
    if (group.axes == 0) continue;
    std::int64_t* stride = tables.strides + loop;
    for (int i = 0; i < operand_count; ++i, stride += tables.rank) *stride = operands[i]->strides[group.inner];
    for (int axis = 0, place = 0; axis < domain.rank; ++axis) {
      if ((ragged & axis_bit(axis)) == 0) continue;
      if (group.outer == axis) {
        stride[2 * place * tables.rank] = 1;
        tables.lengths[place] = domain.axes[axis].lengths;
        tables.units[place] = count_of(domain, group.axes & ~axis_bit(axis));
      }
      stride[(2 * place++ + 1) * tables.rank] = sequence_stride(domain, domain.axes[axis], group);
    }
  }
  const auto suits_neighbours = [&](const Operand* operand) {
    return operand->strides[last.inner] == 0 || is_vectorizable(domain, *operand, last, width);
  };
  if (width > 1 && !std::all_of(operands, operands + operand_count, suits_neighbours)) packing.spacing = packs;
  return packing;
}

}  // namespace axial::detail::kernels::cuda

#include <algorithm>
#include <axial/backend/cuda/loop_plan.hpp>
#include <axial/backend/cuda/runtime.hpp>

#include "common/nest.hpp"

namespace axial::detail::kernels::cuda {
namespace {

/// A parent is a group by itself, or has one position and no loop.
std::uint64_t parent_loops(const Extent& extent, const SmallVector<Group>& groups) {
  std::uint64_t numbers = 0;
  for (int i = extent.parent_count - 1; i >= 0; --i) {
    const auto found = std::find_if(groups.begin(), groups.end(),
                                    [&](const Group& group) { return group.axes == axis_bit(extent.parents[i]); });
    if (found != groups.end())
      numbers = numbers << loop_number_bits | static_cast<std::uint64_t>(found - groups.begin() + 1);
  }
  return numbers;
}

}  // namespace

std::vector<std::int64_t> plan_loops(const LoopPlan& plan, const Domain& domain, const Axes* axes, PackChoice choice,
                                     const Operand* const* operands, int operand_count) {
  SmallVector<Group> groups;
  for (int nest = 0; nest < plan.nest_count; ++nest) {
    const Groups found = regroup(domain, operands, operand_count, axes[nest]);
    const auto first = static_cast<int>(groups.size());
    groups.insert(groups.end(), found.at, found.at + larger(found.count, 1));
    plan.nests[nest] = {first, static_cast<int>(groups.size()) - 1, 1};
  }

  const int packed = plan.nests[choice.nest].last;
  const Group row = groups.data()[packed];
  const std::int64_t row_size = count_of(domain, row.axes);
  // The lanes of a pack share their lengths, so along a parent only the first is used.
  const bool has_lanes = !has_parent(domain, row.axes);
  const std::int64_t packs = has_lanes ? divide_up(row_size, choice.width) : row_size;
  const bool are_neighbours =
      has_lanes && choice.may_be_neighbours && std::all_of(operands, operands + operand_count, [&](const Operand* x) {
        return x->strides[row.inner] == 0 || is_vectorizable(domain, *x, row, choice.width);
      });
  *plan.packed = {packed, row_size, are_neighbours ? 1 : packs};

  std::vector<std::int64_t> strides;
  strides.reserve((groups.size() + 1) * static_cast<std::size_t>(operand_count));
  const auto add_strides = [&](const Group& group, std::int64_t positions) {
    for (int i = 0; i < operand_count; ++i)
      strides.push_back(group.axes == 0 ? 0 : operands[i]->strides[group.inner] * positions);
  };
  add_strides(row, plan.packed->spacing);
  int used_bits = 0;
  for (int nest = 0; nest < plan.nest_count; ++nest) {
    for (int number = plan.nests[nest].first; number <= plan.nests[nest].last; ++number) {
      const Group& group = groups.data()[number];
      const std::int64_t size = count_of(domain, group.axes);
      const int step = number == packed && are_neighbours ? choice.width : 1;
      AnyLoop& loop = plan.loops[number];
      loop.steps = divisor_of(number == packed ? packs : size);
      loop.lengths = group.axes == 0 ? nullptr : domain.axes[group.outer].lengths;
      loop.unit = loop.lengths ? count_of(domain, group.axes & ~axis_bit(group.outer)) : size;
      loop.parents = loop.lengths ? parent_loops(domain.axes[group.outer], groups) : 0;
      loop.first_bit = static_cast<std::uint8_t>(used_bits);
      loop.bits = static_cast<std::uint8_t>(log2_up(size));
      loop.step_bit = static_cast<std::uint8_t>(used_bits + log2_up(step));
      used_bits += loop.bits;
      // That takes more than 2^46 positions, which would keep a GPU busy for many minutes.
      if (used_bits > 60) throw Failure{"a step of the backward pass has too many positions for one kernel"};
      plan.nests[nest].count *= loop.steps.value;
      add_strides(group, step);
    }
  }
  return strides;
}

}  // namespace axial::detail::kernels::cuda

#include "nest.hpp"

#include <cstdlib>

namespace axial::detail::kernels {

Axes parents_of(const Domain& domain, Axes axes) {
  Axes parents = 0;
  for (int axis = 0; axis < domain.rank; ++axis) {
    const Extent& extent = domain.axes[axis];
    if ((axes & axis_bit(axis)) == 0 || !extent.lengths) continue;
    for (int i = 0; i < extent.parent_count; ++i) parents |= axis_bit(extent.parents[i]);
  }
  return parents;
}

double volume(const Domain& domain, Axes axes) {
  double count = 1;
  for (int axis = 0; axis < domain.rank; ++axis) {
    if ((axes & axis_bit(axis)) != 0) count *= static_cast<double>(domain.axes[axis].size);
  }
  return count;
}

std::int64_t dense_strides(const Domain& domain, std::int64_t* strides) {
  std::int64_t count = 1;
  for (int axis = domain.rank - 1; axis >= 0; --axis) {
    strides[axis] = count;
    count *= domain.axes[axis].size;
  }
  return count;
}

Nest::Nest(const Domain& domain, Axes axes, const std::int64_t* const* operands, int operand_count, Axes tracked)
    : domain_(&domain), parents_(parents_of(domain, all_axes(domain)) | tracked), operand_count_(operand_count) {
  // An axis along which the first operand stands still goes outermost, like a batch axis.
  const auto reach = [&](int axis) { return operands[0][axis] == 0 ? INT64_MAX : std::abs(operands[0][axis]); };
  Axes open = axes;
  for (int axis = 0; axis < domain.rank; ++axis) {
    if (domain.axes[axis].size == 1 && !domain.axes[axis].lengths) open &= ~axis_bit(axis);
  }
  for (Axes wanted = open; open != 0;) {
    int widest = -1;
    for (int axis = 0; axis < domain.rank; ++axis) {
      if ((wanted & axis_bit(axis)) != 0 && (widest < 0 || reach(axis) > reach(widest))) widest = axis;
    }
    wanted = parents_ == 0 ? 0 : parents_of(domain, axis_bit(widest)) & open;
    if (wanted != 0) continue;
    add_axis(widest, operands);
    open &= ~axis_bit(widest);
    wanted = open;
  }
  for (; depth_ < 2; ++depth_) {
    if (depth_ == 1) loops_[1] = loops_[0];
    loops_[0] = {max_joint_rank, 1, 1, false};
    strides_.insert(strides_.begin(), static_cast<std::size_t>(operand_count), 0);
  }
}

void Nest::add_axis(int axis, const std::int64_t* const* operands) {
  const Extent& extent = domain_->axes[axis];
  bool joins = depth_ > 0 && !extent.lengths && (parents_ & axis_bit(axis)) == 0 && !is_parent(depth_ - 1);
  for (int i = 0; joins && i < operand_count_; ++i) joins = stride(depth_ - 1, i) == operands[i][axis] * extent.size;
  if (joins) {
    loops_[depth_ - 1].unit *= extent.size;
    loops_[depth_ - 1].size *= extent.size;
    strides_.resize(strides_.size() - static_cast<std::size_t>(operand_count_));
  } else {
    loops_[depth_++] = {axis, 1, extent.size, extent.lengths != nullptr};
  }
  for (int i = 0; i < operand_count_; ++i) strides_.push_back(operands[i][axis]);
}

void Nest::make_rows(int loop) {
  if (loop >= depth_ - 2 || is_parent(loop)) return;
  std::rotate(loops_.begin() + loop, loops_.begin() + loop + 1, loops_.begin() + depth_ - 1);
  const auto first = strides_.begin() + std::int64_t{loop} * operand_count_;
  std::rotate(first, first + operand_count_, strides_.end() - operand_count_);
}

std::vector<Window> Nest::cut(std::int64_t count, int written) const {
  int best = -1;
  for (int loop = 0; loop < depth_; ++loop) {
    if (written >= 0 && stride(loop, written) == 0) continue;
    if (best < 0 || (size(best) < count && size(loop) > size(best))) best = loop;
  }
  if (best < 0 || size(best) == 0) return {Window{}};
  // Long loops are cut between cache lines.
  const std::int64_t width = divide_up(size(best), count);
  const std::int64_t step = width > 64 ? round_up(width, 16) : width;
  std::vector<Window> windows;
  for (std::int64_t begin = 0; begin < size(best); begin += step) windows.push_back({best, begin, begin + step});
  return windows;
}

bool all_found(const Domain& result, const std::int64_t* positions) {
  std::int64_t strides[max_joint_rank];
  dense_strides(result, strides);
  const Nest nest(result, all_axes(result), {strides});
  Cursor cursor = nest.start();
  bool found = true;
  nest.for_each_point(cursor, {}, [&] { found &= positions[cursor.offsets[0]] >= 0; });
  return found;
}

}  // namespace axial::detail::kernels

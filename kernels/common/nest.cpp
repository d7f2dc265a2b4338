#include "nest.hpp"

#include <cstdlib>
#include <utility>

namespace axial::detail::kernels {
namespace {

// Sequences that lie side by side are read as a few streams. More would not stay in the cache if they are 4 KiB apart.
constexpr std::int64_t tile_positions = 8;
constexpr std::int64_t tile_layers = 128;

}  // namespace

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

void number_sequences(const Domain& domain, const Extent& along, std::int64_t* strides) {
  std::int64_t count = 1;
  for (int i = along.parent_count - 1; along.lengths && i >= 0; --i)
    strides[along.parents[i]] = std::exchange(count, count * domain.axes[along.parents[i]].size);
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

Counts Nest::counts(int loop, const Point& point, const Window& window) const {
  const int layers = layer_loop();
  if (loop == layers) return {1};
  const bool is_cut = loop == window.loop;
  Counts counts{std::min(size(loop), is_cut ? window.end : INT64_MAX), nullptr, 0, loops_[loop].unit,
                is_cut ? window.begin : 0};
  if (loops_[loop].ragged) {
    const Extent& extent = domain_->axes[loops_[loop].axis];
    std::int64_t sequence = 0;
    for (int i = 0; i < extent.parent_count; ++i) {
      const int parent = extent.parents[i];
      sequence = sequence * domain_->axes[parent].size + point[parent];
      counts.step = layers >= 0 && parent == loops_[layers].axis ? 1 : counts.step * domain_->axes[parent].size;
    }
    if (counts.step == 0)
      counts.most = std::min(counts.most, extent.lengths[sequence] * counts.unit);
    else
      counts.lengths = extent.lengths + sequence;
  }
  counts.most -= counts.first;
  return counts;
}

void Nest::visit_stacks(int loop, Cursor& cursor, const Window& window, const StackVisitor& visitor) const {
  if (layer_loop() < 0) return visit_layers(1, cursor, window, visitor);
  enter(loop, cursor, window, [&](std::int64_t steps) {
    if (loop == layer_loop()) return visit_layers(steps, cursor, window, visitor);
    repeat(loop, steps, cursor, [&] { visit_stacks(loop + 1, cursor, window, visitor); });
  });
}

void Nest::visit_layers(std::int64_t layers, Cursor& cursor, const Window& window, const StackVisitor& visitor) const {
  const Stack stack{layers, counts(depth_ - 2, cursor.point, window), counts(depth_ - 1, cursor.point, window)};
  if (stack.rows.most <= 0 || stack.columns.most <= 0) return;
  const int ragged = stack.rows.lengths ? depth_ - 2 : depth_ - 1;
  const std::int64_t apart = std::abs(layer_stride(0));
  const bool are_side_by_side = stack.is_ragged() && 0 < apart && apart < 1024 && apart < std::abs(stride(ragged, 0));
  move(depth_ - 2, stack.rows.first, cursor);
  move(depth_ - 1, stack.columns.first, cursor);
  if (are_side_by_side && size(ragged) > 2 * tile_positions)
    visit_in_tiles(stack, ragged, cursor, visitor);
  else
    visitor.visit(visitor.context, cursor.offsets.data(), stack);
  move(depth_ - 2, -stack.rows.first, cursor);
  move(depth_ - 1, -stack.columns.first, cursor);
}

void Nest::visit_in_tiles(const Stack& stack, int ragged, Cursor& cursor, const StackVisitor& visitor) const {
  for (std::int64_t layer = 0; layer < stack.layers; layer += tile_layers) {
    Stack tile = stack.part(layer, tile_layers);
    Counts& counts = ragged == depth_ - 1 ? tile.columns : tile.rows;
    std::int64_t longest = 0;
    for (std::int64_t i = 0; i < tile.layers; ++i) longest = std::max(longest, counts[i]);
    move(layer_loop(), layer, cursor);
    for (std::int64_t done = 0; done < longest; done += counts.most, counts.first += counts.most) {
      counts.most = std::min(tile_positions, longest - done);
      visitor.visit(visitor.context, cursor.offsets.data(), tile);
      move(ragged, counts.most, cursor);
    }
    move(ragged, -longest, cursor);
    move(layer_loop(), -layer, cursor);
  }
}

std::vector<Window> Nest::cut(std::int64_t count, int written) const {
  // Where either side of a copy, or the first operand, is adjacent along one of the two innermost loops, thin windows
  // would cut its vectors apart.
  const auto most_windows = [&](int loop) {
    const bool is_adjacent = stride(loop, 0) == 1 || (operand_count_ == 2 && stride(loop, 1) == 1);
    return loop >= depth_ - 2 && is_adjacent ? divide_up(size(loop), 16) : size(loop);
  };
  int best = -1;
  for (int loop = 0; loop < depth_; ++loop) {
    if (written >= 0 && stride(loop, written) == 0) continue;
    if (best < 0 || (most_windows(best) < count && most_windows(loop) > most_windows(best))) best = loop;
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

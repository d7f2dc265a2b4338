#include <algorithm>
#include <axial/backend/operands.hpp>
#include <axial/grad/positions.hpp>

namespace axial::detail::tape {
namespace {

using kernels::Axes;
using kernels::axis_bit;
using kernels::Domain;

Axes parents_of(const kernels::Extent& extent) {
  Axes parents = 0;
  for (int i = 0; extent.lengths && i < extent.parent_count; ++i) parents |= axis_bit(extent.parents[i]);
  return parents;
}

std::int64_t sequence_at(const Domain& domain, int axis, const Point& point) {
  const kernels::Extent& extent = domain.axes[axis];
  std::int64_t sequence = 0;
  for (int i = 0; i < extent.parent_count; ++i)
    sequence = sequence * domain.axes[extent.parents[i]].size + point.data()[extent.parents[i]];
  return sequence;
}

std::int64_t length_at(const Domain& domain, int axis, const Point& point) {
  const kernels::Extent& extent = domain.axes[axis];
  return extent.lengths ? extent.lengths[sequence_at(domain, axis, point)] : extent.size;
}

/// Calls `visit()` with `point` at each position of the `open` axes that is valid, as far as the `known` ones tell.
template <class Visit>
void for_each_point(const Domain& domain, Axes open, Axes known, Point& point, const Visit& visit) {
  if (open == 0) {
    for (Axes rest = known; rest != 0; rest &= rest - 1) {
      const int axis = __builtin_ctz(rest);
      if ((parents_of(domain.axes[axis]) & ~known) == 0 && point.data()[axis] >= length_at(domain, axis, point)) return;
    }
    return visit();
  }
  std::int64_t& position = point.data()[__builtin_ctz(open)];
  for (position = 0; position < domain.axes[__builtin_ctz(open)].size; ++position)
    for_each_point(domain, open & (open - 1), known, point, visit);
}

}  // namespace

Positions::Positions(const Dims& dims) : domain_(to_domain(dims)) {
  for (int axis = 0; axis < rank(); ++axis) {
    if (dims.info(axis).table_slot >= 0) tables_.data()[axis] = dims.stored_table(axis);
  }
}

const Table& Positions::table(int axis) const {
  const Table& stored = tables_.data()[axis];
  return stored && stored->sparse ? stored->expand(*stored) : stored;
}

bool Positions::is_empty() const {
  return std::any_of(domain_.axes, domain_.axes + rank(), [](const kernels::Extent& axis) { return axis.size == 0; });
}

std::int64_t Positions::valid_count() const {
  const Axes parents = parent_axes();
  Point point{};
  std::int64_t total = 0;
  for_each_point(domain_, parents, parents, point, [&] {
    std::int64_t count = 1;
    for (int axis = 0; axis < rank(); ++axis)
      count *= (parents & axis_bit(axis)) != 0 ? 1 : length_at(domain_, axis, point);
    total += count;
  });
  return total;
}

void Positions::for_each(const std::function<void(const Point&)>& visit) const {
  Point point{};
  for_each_point(domain_, all_axes(), all_axes(), point, [&] { visit(point); });
}

Axes Positions::ragged_axes() const {
  Axes axes = 0;
  for (int axis = 0; axis < rank(); ++axis) axes |= domain_.axes[axis].lengths ? axis_bit(axis) : 0;
  return axes;
}

Axes Positions::parent_axes() const {
  Axes axes = 0;
  for (int axis = 0; axis < rank(); ++axis) axes |= parents_of(domain_.axes[axis]);
  return axes;
}

Axes Positions::axes_of(const kernels::Operand& operand) const {
  Axes axes = 0;
  for (int axis = 0; axis < rank(); ++axis) axes |= size(axis) > 1 && operand.strides[axis] != 0 ? axis_bit(axis) : 0;
  return axes;
}

Positions Positions::only(Axes kept) const {
  Positions part = *this;
  for (int axis = 0; axis < rank(); ++axis) {
    if ((kept & axis_bit(axis)) != 0) continue;
    part.domain_.axes[axis] = {1, nullptr, nullptr, 0};
    part.tables_.data()[axis] = nullptr;
  }
  for (int axis = 0; axis < rank(); ++axis) {
    const Axes parents = parents_of(part.domain_.axes[axis]);
    if ((parents & ~kept) == 0) continue;
    part.set_lengths(axis, [&](Point point) {
      std::int64_t longest = 0;
      for_each_point(domain_, parents & ~kept, parents, point,
                     [&] { longest = std::max(longest, length_at(domain_, axis, point)); });
      return longest;
    });
  }
  return part;
}

Positions Positions::at(int axis, std::int64_t position) const {
  Positions part = *this;
  part.domain_.axes[axis].size = 1;
  for (int other = 0; other < rank(); ++other) {
    if (!domain_.axes[other].lengths || (other != axis && (parents_of(domain_.axes[other]) & axis_bit(axis)) == 0))
      continue;
    part.set_lengths(other, [&](Point point) {
      point.data()[axis] = position;
      const std::int64_t length = length_at(domain_, other, point);
      return other == axis ? std::int64_t{length > position} : length;
    });
  }
  return part;
}

Positions Positions::with_axis(std::int64_t size) const {
  Positions more = *this;
  more.domain_.axes[more.domain_.rank++] = {size, nullptr, nullptr, 0};
  return more;
}

template <class LengthAt>
void Positions::set_lengths(int axis, const LengthAt& length_for) {
  kernels::Extent& extent = domain_.axes[axis];
  std::int64_t count = 1;
  for (int i = 0; i < extent.parent_count; ++i) count *= size(extent.parents[i]);
  std::vector<std::int64_t> lengths(static_cast<std::size_t>(count));
  Point point{};
  for_each_point(domain_, parents_of(extent), 0, point,
                 [&] { lengths.data()[sequence_at(domain_, axis, point)] = length_for(point); });
  const bool is_full = std::count(lengths.begin(), lengths.end(), extent.size) == count;
  Table& table = tables_.data()[axis];
  table = is_full ? nullptr : std::make_shared<const LengthTable>(LengthTable{std::move(lengths), 0, nullptr});
  extent.lengths = table ? table->values.data() : nullptr;
}

}  // namespace axial::detail::tape

#include <algorithm>
#include <axial/ops/index/pick_dims.hpp>

namespace axial::detail {
namespace {

/// Whether the points of `over` are all valid, and are the sequences of `axis` in the order of its table.
bool numbers_sequences(const Dims& dims, int axis, AxisBits over) {
  const AxisInfo& info = dims.info(axis);
  return info.parent_bits == over && std::is_sorted(info.parents, info.parents + info.parent_count) &&
         std::none_of(info.parents, info.parents + info.parent_count, [&](int parent) { return dims.lengths(parent); });
}

}  // namespace

std::vector<std::int64_t> lengths_over(const Dims& dims, int axis, AxisBits over) {
  if (!dims.is_packed(axis) && numbers_sequences(dims, axis, over)) return dims.all_lengths(axis);
  std::size_t count = 1;
  bool has_padding = dims.lengths(axis) != nullptr;
  for (int other = 0; other < dims.rank(); ++other) {
    if ((over & bit(other)) == 0) continue;
    count *= static_cast<std::size_t>(dims.size(other));
    has_padding = has_padding || dims.lengths(other) != nullptr;
  }
  std::vector<std::int64_t> lengths(count, dims.size(axis));
  if (!has_padding) return lengths;
  std::int64_t* next = lengths.data();
  Point point{};
  dims.for_each_point(over, point, [&] { *next++ = dims.is_valid(point, over) ? dims.length(axis, point) : -1; });
  return lengths;
}

void pick_dims(const DimsWriter& to, const Source& from, int axis, AxisBits over,
               const std::vector<std::int64_t>& counts, const PickTable* picks, std::int64_t size) {
  const auto number_at = [&](const Point& point) {
    return static_cast<std::int64_t>(number_of(from.dims, over, point));
  };
  const auto count_at = [&](const Point& point) { return counts.empty() ? 0 : counts.data()[number_at(point)]; };
  inherit_sizes(to, from, bit(axis));
  to.set_size(axis, size);
  to.check_element_count();
  inherit_lengths(to, from, bit(axis), [&](Point& point, const Point& derived) {
    if (derived.data()[axis] >= count_at(derived)) return false;
    point.data()[axis] = picks->row(number_at(derived))[derived.data()[axis]];
    return true;
  });
  if (to.info(axis).ragged && numbers_sequences(to, axis, over)) {
    // Sharing the table spares later operations a comparison.
    const bool is_same = from.dims.lengths(axis) && from.dims.size(axis) == size &&
                         from.dims.table(axis)->values == counts && !from.dims.table(axis)->before_packing &&
                         !from.dims.table(axis)->on_device;
    to.set_table(axis, is_same ? from.dims.table(axis) : to.make_table(axis, counts));
    return check_packed_parts(to);
  }
  if (to.info(axis).ragged) to.set_table(axis, to.make_table(axis, to.tabulate(axis, count_at)));
  Point point{};
  from.dims.for_each_point(over, point, [&] {
    if (!from.dims.is_valid(point, over) || count_at(point) == to.length(axis, point)) return;
    fail<ShapeError>(to.operation(), {to.name(axis), " cannot hold lengths that differ: ", to.length(axis, point),
                                      " and ", count_at(point), " for sequence ", number_at(point)});
  });
  check_packed_parts(to);
}

}  // namespace axial::detail

#include <axial/ops/index/pick_dims.hpp>

namespace axial::detail {

std::vector<std::int64_t> lengths_over(const Dims& dims, int axis, AxisBits over) {
  std::vector<std::int64_t> lengths;
  Point point{};
  dims.for_each_point(over, point,
                      [&] { lengths.push_back(dims.is_valid(point, over) ? dims.length(axis, point) : -1); });
  return lengths;
}

std::int64_t longest_list(const Picks& picks) {
  std::size_t longest = 0;
  for (const auto& list : picks) longest = list.size() > longest ? list.size() : longest;
  return static_cast<std::int64_t>(longest);
}

void pick_dims(const DimsWriter& to, const Source& from, int axis, AxisBits over, const Picks& picks,
               std::int64_t size) {
  const auto picks_at = [&](const Point& point) -> const auto& { return picks[number_of(from.dims, over, point)]; };
  const auto count_at = [&](const Point& point) {
    return picks.empty() ? 0 : static_cast<std::int64_t>(picks_at(point).size());
  };
  inherit_sizes(to, from, bit(axis));
  to.set_size(axis, size);
  to.check_element_count();
  inherit_lengths(to, from, bit(axis), [&](Point& point, const Point& derived) {
    if (derived.data()[axis] >= count_at(derived)) return false;
    point.data()[axis] = picks_at(derived).data()[derived.data()[axis]];
    return true;
  });
  if (to.info(axis).ragged) to.set_table(axis, to.make_table(axis, to.tabulate(axis, count_at)));
  Point point{};
  from.dims.for_each_point(over, point, [&] {
    if (!from.dims.is_valid(point, over) || count_at(point) == to.length(axis, point)) return;
    fail<ShapeError>(to.operation(),
                     {to.name(axis), " cannot hold lengths that differ: ", to.length(axis, point), " and ",
                      count_at(point), " for sequence ", static_cast<std::int64_t>(number_of(from.dims, over, point))});
  });
  check_packed_parts(to);
}

}  // namespace axial::detail

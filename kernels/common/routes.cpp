#include "routes.hpp"

#include <unordered_map>

namespace axial::detail::kernels {
namespace {

/// An axis over which the rows' lengths vary goes with the rows.
Axes columns_of(const GroupedProduct& call) { return call.columns & ~parents_of(call.domain, all_axes(call.domain)); }

}  // namespace

Routes::Routes(const GroupedProduct& call)
    : call_(call), columns_(call.domain, columns_of(call), {call.out.strides, call.right.strides}) {
  columns_.update({});
  if (columns_.count() == 0) return;
  const Nest nest(call.domain, all_axes(call.domain) & ~columns_of(call) & ~axis_bit(call.axis),
                  {call.out.strides, call.left.strides, call.right.strides, call.ids.strides});
  Cursor cursor = nest.start();
  nest.for_each_point(cursor, {}, [&] {
    rows_.push_back({cursor.offsets[0], cursor.offsets[1], cursor.offsets[2], cursor.offsets[3]});
  });
}

BadId Routes::group(const std::int64_t* ids, std::int64_t first) {
  std::unordered_map<std::int64_t, std::size_t> numbers;
  std::vector<std::size_t> group_of_row;
  group_of_row.reserve(rows_.size());
  for (const Route& row : rows_) {
    const std::int64_t id = ids[row.id - first];
    if (id < 0 || id >= call_.limit) return {true, id, call_.limit};
    const auto [entry, is_new] = numbers.try_emplace(row.right + id * call_.id_stride, groups_.size());
    if (is_new) groups_.push_back({entry->first, {}, {}});
    ++groups_[entry->second].out_rows.count;
    group_of_row.push_back(entry->second);
  }

  out_rows_.resize(rows_.size());
  left_rows_.resize(rows_.size());
  std::vector<std::size_t> next;
  next.reserve(groups_.size());
  std::size_t start = 0;
  for (RouteGroup& group : groups_) {
    group.out_rows.list = &out_rows_[start];
    group.left_rows = {group.out_rows.count, 0, &left_rows_[start]};
    next.push_back(start);
    start += static_cast<std::size_t>(group.out_rows.count);
  }
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const std::size_t place = next[group_of_row[i]]++;
    out_rows_[place] = rows_[i].out;
    left_rows_[place] = rows_[i].left;
  }
  return {};
}

}  // namespace axial::detail::kernels

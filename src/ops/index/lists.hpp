#pragma once

#include <axial/ops/index/pick_dims.hpp>

namespace axial::detail {

/// `entry(length, i)` for each `i` below `count(length)`, for each sequence.
template <class Count, class Entry>
auto for_each_entry(const std::vector<std::int64_t>& lengths, Count count, Entry entry) {
  Lists<decltype(entry(0, 0))> lists(lengths.size());
  for (std::size_t sequence = 0; sequence < lengths.size(); ++sequence) {
    if (lengths[sequence] < 0) continue;
    lists[sequence].resize(static_cast<std::size_t>(count(lengths[sequence])));
    std::int64_t i = 0;
    for (auto& value : lists[sequence]) value = entry(lengths[sequence], i++);
  }
  return lists;
}

}  // namespace axial::detail

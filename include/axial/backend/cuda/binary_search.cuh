// From a position to the range that holds it, among ranges that follow one another.
#pragma once

#include <axial/backend/cuda/launch.cuh>

namespace axial::detail::kernels::cuda {

/// The last of the `count` ranges whose `start_of(range)` is at or before `position`.
template <class StartOf>
AXIAL_DEVICE std::int64_t range_holding(std::int64_t position, std::int64_t count, const StartOf& start_of) {
  std::int64_t low = 0;
  for (std::int64_t high = count; high - low > 1;) {
    const std::int64_t middle = (low + high) / 2;
    if (start_of(middle) <= position)
      low = middle;
    else
      high = middle;
  }
  return low;
}

AXIAL_DEVICE std::int64_t sequence_holding(std::int64_t position, const std::int64_t* starts, std::int64_t count) {
  return range_holding(position, count, [starts](std::int64_t sequence) { return starts[sequence]; });
}

}  // namespace axial::detail::kernels::cuda

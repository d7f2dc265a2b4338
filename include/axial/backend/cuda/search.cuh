// From a position among packed sequences to its sequence.
#pragma once

#include <axial/backend/cuda/launch.cuh>

namespace axial::detail::kernels::cuda {

/// The last of the `count` sequences that starts at or before `position`, and so the one that holds it.
AXIAL_DEVICE std::int64_t sequence_holding(std::int64_t position, const std::int64_t* starts, std::int64_t count) {
  std::int64_t low = 0;
  for (std::int64_t high = count; high - low > 1;) {
    const std::int64_t middle = (low + high) / 2;
    if (starts[middle] <= position)
      low = middle;
    else
      high = middle;
  }
  return low;
}

}  // namespace axial::detail::kernels::cuda

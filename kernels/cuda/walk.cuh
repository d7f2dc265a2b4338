// Follows a `Walk` on the device.
#pragma once

#include <axial/backend/cuda/binary_search.cuh>
#include <axial/backend/cuda/loops.cuh>

#include "numbering.hpp"

namespace axial::detail::kernels::cuda {

AXIAL_DEVICE std::int64_t offset_on(const Walk& walk, std::int64_t number) {
  std::int64_t offset = 0;
  std::int64_t sequence = 0;
  AXIAL_NO_UNROLL
  for (int level = 0; level < walk.rank; ++level) {
    const bool is_parent = level > walk.ragged && level <= walk.ragged + walk.parent_count;
    const std::int64_t digits = is_parent ? sequence : number;
    const std::int64_t rest = quotient(digits, walk.sizes[level]);
    std::int64_t digit = digits - rest * walk.sizes[level].value;
    if (is_parent)
      sequence = rest;
    else
      number = rest;
    if (level == walk.ragged) {
      sequence = sequence_holding(digit, walk.starts, walk.sequences);
      digit -= walk.starts[sequence];
      if (walk.bases) offset += walk.bases[sequence];
    }
    offset += digit * walk.strides[level];
  }
  return offset;
}

}  // namespace axial::detail::kernels::cuda

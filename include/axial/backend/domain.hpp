// The positions that a kernel visits, and the elements that it reads and writes. Axes are numbers here, not names.
#pragma once

#include <axial/element/table.hpp>

namespace axial::detail::kernels {

/// Some axes of a domain, one bit each.
using Axes = std::uint32_t;

constexpr Axes axis_bit(int axis) { return Axes{1} << axis; }

AXIAL_HOST_DEVICE constexpr std::int64_t divide_up(std::int64_t value, std::int64_t step) {
  return (value + step - 1) / step;
}

constexpr std::int64_t round_up(std::int64_t value, std::int64_t step) { return divide_up(value, step) * step; }

struct Extent {
  std::int64_t size;
  /// Row-major over `parents`; null if the axis has no padding.
  const std::int64_t* lengths;
  const int* parents;
  int parent_count;
};

/// The positions that a kernel visits: those below the length on every axis.
struct Domain {
  int rank;
  Extent axes[max_joint_rank];
};

/// Elements in memory, with a stride for each axis of the domain: 0 along an axis that the operand lacks.
struct Operand {
  void* data;
  Type type;
  std::int64_t strides[max_joint_rank];
};

}  // namespace axial::detail::kernels

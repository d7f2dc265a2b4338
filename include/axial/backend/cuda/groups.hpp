// Groups of axes that share one loop, and the run-time numbers of such loops.
#pragma once

#include <axial/backend/calls.hpp>

namespace axial::detail::kernels::cuda {

inline constexpr int warp_size = 32;
inline constexpr int block_size = 256;

template <class T>
AXIAL_HOST_DEVICE constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
AXIAL_HOST_DEVICE constexpr T larger(T a, T b) {
  return b > a ? b : a;
}

/// The exponent of the first power of two that is at least `value`.
constexpr int log2_up(std::int64_t value) {
  int exponent = 0;
  while (exponent < 63 && std::int64_t{1} << exponent < value) ++exponent;
  return exponent;
}

/// Axes that are adjacent in every operand. Only the outermost may be ragged, and a parent stands alone.
struct Group {
  Axes axes = 0;
  int outer = 0;
  int inner = 0;
};

/// Outermost first.
struct Groups {
  int count = 0;
  Group at[max_joint_rank] = {};

  constexpr Group last() const { return count > 0 ? at[count - 1] : Group{}; }

  constexpr void add(int axis, bool joins_last) {
    if (!joins_last) at[count++] = {0, axis, axis};
    at[count - 1].axes |= axis_bit(axis);
    at[count - 1].inner = axis;
  }
};

/// Groups `axes` by their strides at run time, in the memory order of the first operand.
Groups regroup(const Domain& domain, const Operand* const* operands, int operand_count, Axes axes = ~Axes{0});

/// The number of positions on `axes`, padding included.
std::int64_t count_of(const Domain& domain, Axes axes = ~Axes{0});

/// Whether some lengths of the domain vary over one of `axes`.
bool has_parent(const Domain& domain, Axes axes);

/// Whether each `row` of an operand is contiguous, and starts at a multiple of `width` elements.
bool is_vectorizable(const Domain& domain, const Operand& operand, const Group& row, int width);

/// Divides any number below 2^63 by `value` with a multiplication and a shift.
struct Divisor {
  std::int64_t value;
  std::uint64_t multiplier;
  int shift;
};

Divisor divisor_of(std::int64_t value);

/// A thread takes a pack of elements along the last loop. Lane `i` is `i * spacing` behind the first: neighbours where
/// vector accesses are possible, and else so far apart that the threads of a warp are the neighbours.
struct Packing {
  /// The packs of all loops together.
  std::int64_t count;
  /// The elements along the last loop.
  std::int64_t size;
  std::int64_t spacing;
  /// Whether some lengths vary along the last loop.
  bool is_parent;
};

/// Where `describe` writes the numbers of `rank` loops.
struct LoopTables {
  int rank;
  Divisor* steps;
  /// A row for each operand, and two for each ragged axis: its position, and the number of its sequence.
  std::int64_t* strides;
  /// For each ragged axis that these loops run over, its lengths and the elements that one position stands for.
  const std::int64_t** lengths;
  std::int64_t* units;
};

/// The last of the loops run over `groups`, with packs of `width`. The axes that may have lengths are `ragged`.
Packing describe(const LoopTables& tables, const Groups& groups, int width, const Domain& domain, Axes ragged,
                 const Operand* const* operands, int operand_count);

}  // namespace axial::detail::kernels::cuda

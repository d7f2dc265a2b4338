// The numbers of loops of which nothing is known at compile time. any_loops.cuh follows them on the device.
//
// The axes of a domain are shared out among a few *nests* of loops. A *point* has the positions on all loops as the bit
// fields of one word, so a kernel can look up any of them without an array.
#pragma once

#include <axial/backend/cuda/groups.hpp>
#include <vector>

namespace axial::detail::kernels::cuda {

/// The bits of a loop's number in `AnyLoop::parents`.
inline constexpr int loop_number_bits = 5;

struct AnyLoop {
  Divisor steps;
  /// On the device; null without padding.
  const std::int64_t* lengths;
  /// The elements that a length of 1 stands for. Without lengths, all its elements.
  std::int64_t unit;
  /// The numbers from 1 of the loops that the lengths vary over, with the outermost in the lowest bits.
  std::uint64_t parents;
  /// Its field in a point, and where a step adds to that: higher up, if a step is a pack of neighbours.
  std::uint8_t first_bit;
  std::uint8_t bits;
  std::uint8_t step_bit;
};

/// At least one loop, outermost first.
struct LoopNest {
  int first;
  int last;
  /// The steps of all its loops together.
  std::int64_t count;
};

/// The last loop of one nest goes in packs, as described at `Packing`.
struct PackChoice {
  int nest;
  /// A power of two.
  int width;
  bool may_be_neighbours;
};

struct PackedLoop {
  int loop;
  /// Its elements, padding included.
  std::int64_t size;
  std::int64_t spacing;
};

/// Where `plan_loops` writes. There is room for `max_joint_rank + nest_count` loops.
struct LoopPlan {
  AnyLoop* loops;
  LoopNest* nests;
  int nest_count;
  PackedLoop* packed;
};

/// Plans a nest for each set of `axes`, in the memory order of the first operand. An axis that is no parent may be in
/// two sets. Gives rows with a stride for each operand: those from lane to lane, and then those of each loop's steps.
std::vector<std::int64_t> plan_loops(const LoopPlan& plan, const Domain& domain, const Axes* axes, PackChoice choice,
                                     const Operand* const* operands, int operand_count);

}  // namespace axial::detail::kernels::cuda

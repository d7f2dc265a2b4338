// Numbers the valid positions on some axes, so that they can be the rows or the columns of a matrix. A kernel finds a
// position from its number, and the host's work is at most in proportion to the sequences.
#pragma once

#include <array>
#include <axial/backend/cuda/groups.hpp>
#include <axial/backend/cuda/runtime.hpp>
#include <optional>

namespace axial::detail::kernels::cuda {

/// From the number of a position to its offset in one operand. The number has a digit for each level, innermost first.
struct Walk {
  std::int64_t count;
  int rank;
  /// The level whose digit counts through all sequences, or -1. The `parent_count` levels after it are the digits of
  /// the sequence's number.
  int ragged;
  int parent_count;
  std::int64_t sequences;
  /// On the device: where each sequence starts among all, and its offset unless the parents' levels give that.
  const std::int64_t* starts;
  const std::int64_t* bases;
  Divisor sizes[max_rank];
  std::int64_t strides[max_rank];

  /// The distance between all neighbours, if it is one.
  std::optional<std::int64_t> even_stride() const {
    return ragged >= 0 || rank > 1 ? std::nullopt : std::optional(rank == 0 ? 0 : strides[0]);
  }
};

/// `size` positions that are `stride` apart.
struct Level {
  std::int64_t size;
  std::int64_t stride;
};

/// The innermost level comes first.
Walk walk_over(std::initializer_list<Level> levels);

inline Walk even_walk(std::int64_t count, std::int64_t stride) { return walk_over({{count, stride}}); }

/// The walks of two operands, in the memory order of the first.
struct Numbering {
  std::array<Walk, 2> walks;
  Buffer table;

  std::int64_t count() const { return walks[0].count; }
};

/// A domain with its lengths on the host, and the same with them on the device.
struct Domains {
  const Domain& host;
  const Domain& device;
};

/// The lengths of `axes` vary only over those, and over axes of size 1.
Numbering number_valid(const Domains& domains, Axes axes, const Operand& first, const Operand& second);

/// The same with the padding, if there is little and all positions are evenly spaced with it.
Numbering number_with_some_padding(const Domains& domains, Axes axes, const Operand& first, const Operand& second);

}  // namespace axial::detail::kernels::cuda

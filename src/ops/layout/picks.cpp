// The positions that reversing, tiling and padding take from each sequence.
#include <algorithm>
#include <axial/ops/layout/pad.hpp>
#include <axial/ops/layout/reverse.hpp>
#include <axial/ops/layout/sum_to.hpp>
#include <axial/ops/layout/tile.hpp>

#include "ops/index/lists.hpp"

namespace axial::detail {
namespace {

std::int64_t modulo(std::int64_t value, std::int64_t period) { return (value % period + period) % period; }

}  // namespace

Picks reversed_picks(const std::vector<std::int64_t>& lengths) {
  return for_each_entry(
      lengths, [](std::int64_t length) { return length; },
      [](std::int64_t length, std::int64_t i) { return length - 1 - i; });
}

Picks tiled_picks(const std::vector<std::int64_t>& lengths, std::int64_t repeats) {
  return for_each_entry(
      lengths, [&](std::int64_t length) { return length * repeats; },
      [](std::int64_t length, std::int64_t i) { return i % length; });
}

Picks untiled_picks(Signature axis, const std::vector<std::int64_t>& tiled, const std::vector<std::int64_t>& lengths) {
  Picks picks(tiled.size());
  for (std::size_t sequence = 0; sequence < tiled.size(); ++sequence) {
    if (tiled[sequence] > 0 && (lengths[sequence] <= 0 || tiled[sequence] % lengths[sequence] != 0)) {
      fail<ShapeError>("sum_to", {"the length ", tiled[sequence], " is no multiple of the target's length ",
                                  lengths[sequence], " along ", axis});
    }
    for (std::int64_t i = 0; i < tiled[sequence]; ++i) picks[sequence].push_back(i % lengths[sequence]);
  }
  return picks;
}

Picks padded_picks(Signature axis, const std::vector<std::int64_t>& lengths, std::int64_t before, std::int64_t after,
                   PadMode mode) {
  const auto count = [&](std::int64_t length) { return before + length + after; };
  return for_each_entry(lengths, count, [&](std::int64_t length, std::int64_t i) {
    if (length == 0)
      fail<ShapeError>(
          "pad", {"a sequence along ", axis, " has length 0, and needs at least 1 to be padded with its own entries"});
    if (mode == PadMode::circular) return modulo(i - before, length);
    if (mode == PadMode::edge || length == 1) return std::clamp<std::int64_t>(i - before, 0, length - 1);
    const std::int64_t phase = modulo(i - before, 2 * (length - 1));
    return std::min(phase, 2 * (length - 1) - phase);
  });
}

std::int64_t extended_size(const char* operation, const Dims& dims, int axis, std::int64_t repeats, std::int64_t before,
                           std::int64_t after) {
  const std::int64_t least = std::min({repeats, before, after});
  if (least < 0) fail<ShapeError>(operation, {"the amount for ", dims.name(axis), " is negative: ", least});
  return checked_affine(operation, dims.name(axis),
                        checked_affine(operation, dims.name(axis), dims.size(axis), repeats, before), 1, after);
}

void check_covers(const char* operation, const Dims& target, const Dims& part) {
  for (int axis = 0; axis < target.rank(); ++axis) {
    if (target.size(axis) == part.size(axis)) continue;
    fail<ShapeError>(operation,
                     {"the sizes of ", target.name(axis), " differ: ", part.size(axis), " and ", target.size(axis)});
  }
  for (int axis = 0; axis < target.rank(); ++axis) {
    part.for_each_sequence(axis, [&](const Point& point) {
      const std::int64_t length = part.length(axis, point);
      if (length == target.length(axis, point) ||
          (length < target.length(axis, point) && target.info(axis).parent_count == 0))
        return;
      fail<ShapeError>(operation, {"the lengths of ", target.name(axis), " differ: ", length, " and ",
                                   target.length(axis, point), " for sequence ", part.sequence_at(axis, point)});
    });
  }
}

}  // namespace axial::detail

// The positions that reversing, tiling and padding take from each sequence.
#include <algorithm>
#include <axial/ops/layout/pad.hpp>
#include <axial/ops/layout/reverse.hpp>
#include <axial/ops/layout/sum_to.hpp>
#include <axial/ops/layout/tile.hpp>

namespace axial::detail {

PickTable pattern_table(const Pattern& picks, const std::vector<std::int64_t>& lengths, std::int64_t size) {
  std::vector<std::int64_t> counts = lengths;
  for (std::int64_t& count : counts) count = count < 0 ? 0 : picks.count(count);
  return kernels::cpu::list_picks(picks, lengths.data(), std::move(counts), picks.count(size));
}

PickTable untiled_picks(Signature axis, std::vector<std::int64_t> tiled, const std::vector<std::int64_t>& lengths,
                        std::int64_t size) {
  for (std::size_t sequence = 0; sequence < tiled.size(); ++sequence) {
    if (tiled[sequence] > 0 && (lengths[sequence] <= 0 || tiled[sequence] % lengths[sequence] != 0)) {
      fail<ShapeError>("sum_to", {"the length ", tiled[sequence], " is no multiple of the target's length ",
                                  lengths[sequence], " along ", axis});
    }
  }
  return kernels::cpu::list_picks({Pattern::circular}, lengths.data(), std::move(tiled), size);
}

Pattern padded_picks(const Dims& dims, int axis, AxisBits over, std::int64_t before, std::int64_t after, PadMode mode) {
  if (before + after > 0 && least_length(dims, axis) == 0) {
    const std::vector<std::int64_t> lengths = lengths_over(dims, axis, over);
    if (std::find(lengths.begin(), lengths.end(), 0) != lengths.end()) {
      fail<ShapeError>("pad", {"a sequence along ", dims.name(axis),
                               " has length 0, and needs at least 1 to be padded with its own entries"});
    }
  }
  const Pattern::Kind kind = mode == PadMode::circular ? Pattern::circular
                             : mode == PadMode::edge   ? Pattern::clamped
                                                       : Pattern::reflected;
  return {kind, 1, before, after};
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
    if (target.lengths(axis) == part.lengths(axis)) continue;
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

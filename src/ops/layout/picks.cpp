// The positions that reversing, tiling, padding and resizing take from each sequence.
#include <algorithm>
#include <axial/ops/image/resize.hpp>
#include <axial/ops/layout/extend.hpp>
#include <axial/ops/layout/sum_to.hpp>
#include <cmath>

namespace axial::detail {
namespace {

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

std::int64_t Stretch::new_length(Signature axis, std::int64_t length) const {
  if (size < 0) fail<ShapeError>("resize", {"the size of ", axis, " is negative: ", size});
  if (factor < 0) return size;
  const double stretched = length == 0 ? 0 : static_cast<double>(length) * factor;
  if (stretched >= 0x1p53)
    fail<ShapeError>("resize",
                     {"the size of ", axis, " overflows: ", length, " times ", std::to_string(factor).c_str()});
  return static_cast<std::int64_t>(stretched);
}

Lists<double> sample_points(Signature axis, const std::vector<std::int64_t>& lengths, const Stretch& stretch,
                            Grid grid) {
  const auto count = [&](std::int64_t length) { return stretch.new_length(axis, length); };
  return for_each_entry(lengths, count, [&](std::int64_t length, std::int64_t place) {
    if (length == 0)
      fail<ShapeError>("resize", {"a sequence along ", axis, " has length 0, and cannot be resized to ", stretch.size});
    const auto i = static_cast<double>(place);
    const auto before = static_cast<double>(length);
    const double after = stretch.factor < 0 ? static_cast<double>(stretch.size) : before * stretch.factor;
    // Dividing last keeps whole and half positions exact.
    double point = i * before / after;
    if (grid == Grid::half_pixel) point = (i + 0.5) * before / after - 0.5;
    if (grid == Grid::align_corners) point = after > 1 ? i * (before - 1) / (after - 1) : 0;
    return std::clamp(point, 0.0, before - 1);
  });
}

Picks rounded_points(const Lists<double>& points, Rounding rounding) {
  Picks picks(points.size());
  for (std::size_t sequence = 0; sequence < points.size(); ++sequence) {
    for (const double point : points[sequence]) {
      const bool is_half = rounding == Rounding::half_down || rounding == Rounding::half_up;
      const bool floors = rounding == Rounding::down || rounding == Rounding::half_up;
      const double shift = is_half ? 0.5 : 0;
      picks[sequence].push_back(
          static_cast<std::int64_t>(floors ? std::floor(point + shift) : std::ceil(point - shift)));
    }
  }
  return picks;
}

Lists<double> fractions_of(Lists<double> points) {
  for (std::vector<double>& list : points) {
    for (double& point : list) point -= std::floor(point);
  }
  return points;
}

}  // namespace axial::detail

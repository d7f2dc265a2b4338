// The points that resizing samples in each sequence.
#include <algorithm>
#include <axial/ops/image/resize.hpp>
#include <cmath>

namespace axial::detail {
namespace {

/// The old position of the new entry at `place`, between 0 and the last.
double sample_point(std::int64_t length, std::int64_t place, const Stretch& stretch, Grid grid) {
  const auto i = static_cast<double>(place);
  const auto before = static_cast<double>(length);
  const double after = stretch.factor < 0 ? static_cast<double>(stretch.size) : before * stretch.factor;
  // Dividing last keeps whole and half positions exact.
  double point = 0;
  if (grid == Grid::asymmetric) point = i * before / after;
  if (grid == Grid::half_pixel) point = (i + 0.5) * before / after - 0.5;
  if (grid == Grid::align_corners && after > 1) point = i * (before - 1) / (after - 1);
  point = std::clamp(point, 0.0, before - 1);
  // No double is 1.1, so such a factor would miss a whole or half position by a rounding error.
  const double exact = static_cast<double>((static_cast<std::int64_t>(4 * point) + 1) >> 1) / 2;
  return std::fabs(point - exact) <= 0x1p-50 * (exact + 1) ? exact : point;
}

template <class Place>
Resampling list_points(Signature axis, const std::vector<std::int64_t>& lengths, const Stretch& stretch, Grid grid,
                       const Place& place) {
  Resampling lists;
  lists.counts.resize(lengths.size());
  if (lengths.empty()) return lists;
  const std::int64_t longest = *std::max_element(lengths.begin(), lengths.end());
  lists.shortest = *std::min_element(lengths.begin(), lengths.end());
  lists.starts.assign(static_cast<std::size_t>(longest - lists.shortest + 1), -1);
  std::vector<std::int64_t> listed;
  std::int64_t total = 0;
  for (std::size_t sequence = 0; sequence < lengths.size(); ++sequence) {
    const std::int64_t length = lengths[sequence];
    if (length < 0) continue;
    const std::int64_t count = lists.counts[sequence] = stretch.new_length(axis, length);
    std::int64_t& start = lists.starts.data()[length - lists.shortest];
    if (start >= 0) continue;
    if (length == 0 && count > 0)
      fail<ShapeError>("resize", {"a sequence along ", axis, " has length 0, and cannot be resized to ", stretch.size});
    start = total;
    total = checked_affine("resize", axis, total, 1, count);
    listed.push_back(length);
  }
  lists.points.reserve(static_cast<std::size_t>(total));
  for (const std::int64_t length : listed) {
    for (std::int64_t i = 0, count = stretch.new_length(axis, length); i < count; ++i)
      lists.points.push_back(place(sample_point(length, i, stretch, grid)));
  }
  const auto is_shared = [&](std::int64_t length) {
    const Between* const own = lists.points_for(length);
    return std::equal(own, own + stretch.new_length(axis, length), lists.points_for(longest),
                      [](const Between& a, const Between& b) { return a.below == b.below && a.weight == b.weight; });
  };
  if (total > 0 && std::all_of(listed.begin(), listed.end(), is_shared)) {
    lists.shared_length = longest;
    lists.shared_count = stretch.new_length(axis, longest);
  }
  return lists;
}

}  // namespace

std::int64_t Stretch::new_length(Signature axis, std::int64_t length) const {
  if (size < 0) fail<ShapeError>("resize", {"the size of ", axis, " is negative: ", size});
  if (factor < 0) return size;
  const double stretched = length == 0 ? 0 : static_cast<double>(length) * factor;
  if (stretched >= 0x1p53)
    fail<ShapeError>("resize",
                     {"the size of ", axis, " overflows: ", length, " times ", std::to_string(factor).c_str()});
  return static_cast<std::int64_t>(stretched);
}

void check_factor(Signature axis, double factor) {
  if (!(factor >= 0))
    fail<ShapeError>("resize",
                     {"the factor for ", axis, " must not be negative, but is ", std::to_string(factor).c_str()});
}

Resampling resampling(Signature axis, const std::vector<std::int64_t>& lengths, const Stretch& stretch,
                      const Nearest& method, kernels::Type /*type*/) {
  const bool is_half = method.rounding == Rounding::half_down || method.rounding == Rounding::half_up;
  const bool floors = method.rounding == Rounding::down || method.rounding == Rounding::half_up;
  const double shift = is_half ? 0.5 : 0;
  return list_points(axis, lengths, stretch, method.grid, [&](double point) {
    const double moved = floors ? point + shift : point - shift;
    const auto whole = static_cast<std::int64_t>(moved);
    return Between{!floors && static_cast<double>(whole) < moved ? whole + 1 : whole, 0};
  });
}

Resampling resampling(Signature axis, const std::vector<std::int64_t>& lengths, const Stretch& stretch,
                      const Bilinear& method, kernels::Type type) {
  const double highest = type == kernels::Type::f64 ? 1 : std::nextafter(1.0F, 0.0F);
  return list_points(axis, lengths, stretch, method.grid, [&](double point) {
    const auto below = static_cast<std::int64_t>(point);
    return Between{below, std::min(point - static_cast<double>(below), highest)};
  });
}

PickTable picks_near(const Resampling& lists, const std::vector<std::int64_t>& lengths, std::int64_t size, bool after) {
  PickTable table(lists.counts, size);
  for (std::size_t sequence = 0; sequence < lengths.size(); ++sequence) {
    if (lists.counts[sequence] == 0) continue;
    const Between* const points = lists.points_for(lengths[sequence]);
    std::transform(points, points + lists.counts[sequence], table.row(static_cast<std::int64_t>(sequence)),
                   [&](const Between& point) { return point.below + (after && point.weight > 0 ? 1 : 0); });
  }
  return table;
}

Lists<double> weights_of(const Resampling& lists, const std::vector<std::int64_t>& lengths) {
  Lists<double> weights(lengths.size());
  for (std::size_t sequence = 0; sequence < lengths.size(); ++sequence) {
    for (std::int64_t i = 0; i < lists.counts[sequence]; ++i)
      weights[sequence].push_back(lists.points_for(lengths[sequence])[i].weight);
  }
  return weights;
}

}  // namespace axial::detail

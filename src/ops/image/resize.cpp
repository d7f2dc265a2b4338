// The points that resizing samples in each sequence.
#include <algorithm>
#include <axial/ops/image/resize.hpp>
#include <cmath>

#include "ops/index/lists.hpp"

namespace axial::detail {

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
    // No double is 1.1, so such a factor would miss a whole or half position by a rounding error.
    const double exact = std::round(2 * point) / 2;
    if (std::fabs(point - exact) <= 0x1p-50 * (exact + 1)) point = exact;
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

Lists<double> fractions_of(Lists<double> points, kernels::Type type) {
  const double highest = type == kernels::Type::f64 ? 1 : std::nextafter(1.0F, 0.0F);
  for (std::vector<double>& list : points) {
    for (double& point : list) point = std::min(point - std::floor(point), highest);
  }
  return points;
}

}  // namespace axial::detail

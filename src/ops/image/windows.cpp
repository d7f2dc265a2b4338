// The parts of the operations on windows, positions and images that need no types.
#include <algorithm>
#include <axial/ops/image/image.hpp>
#include <axial/ops/sequence/position.hpp>
#include <axial/ops/sequence/window.hpp>
#include <axial/shape/pick.hpp>
#include <cmath>
#include <numeric>

namespace axial::detail {

void scale_dims(const DimsWriter& to, const Source& from, std::initializer_list<Scaling> scalings) {
  const auto scaled = [&](const Scaling& scaling, std::int64_t length) {
    const Signature name = from.dims.name(scaling.axis);
    return std::max<std::int64_t>(checked_affine(to.operation(), name, length, scaling.mul, scaling.add), 0) /
           scaling.divisor;
  };
  AxisBits changed = 0;
  for (const Scaling& scaling : scalings) {
    changed |= bit(scaling.axis);
    to.set_size(from.places[scaling.axis], scaled(scaling, from.dims.size(scaling.axis)));
  }
  inherit_sizes(to, from, changed);
  to.check_element_count();
  inherit_lengths(to, from, changed, stay);
  for (const Scaling& scaling : scalings) {
    pass_lengths(to, from.places[scaling.axis], from, scaling.axis,
                 [&](std::int64_t length) { return scaled(scaling, length); });
  }
}

std::vector<std::int64_t> offsets_along(const Dims& dims, const std::int64_t* strides, const int* places, int count) {
  std::vector<std::int64_t> offsets{0};
  for (int i = 0; i < count; ++i) {
    std::vector<std::int64_t> finer;
    for (const std::int64_t offset : offsets) {
      for (std::int64_t tap = 0; tap < dims.size(places[i]); ++tap) finer.push_back(offset + tap * strides[places[i]]);
    }
    offsets = std::move(finer);
  }
  return offsets;
}

void write_flat_positions(const Dims& ids, int count, Signature whole, const std::vector<std::int64_t>& lengths,
                          std::int64_t* positions) {
  const int first = ids.rank() - count;
  const AxisBits parents = bit(first) - 1;
  const AxisBits all = bit(ids.rank()) - 1;
  Point point{};
  ids.for_each_point(parents, point, [&] {
    std::int64_t next = 0;
    ids.for_each_point(all & ~parents, point, [&] { *positions++ = ids.is_valid(point, all) ? next++ : 0; });
    const auto sequence = static_cast<std::int64_t>(number_of(ids, parents, point));
    if (!ids.is_valid(point, parents) || next == lengths.data()[sequence]) return;
    fail<ShapeError>("unflatten_nd", {"sequence ", sequence, " along ", whole, " has length ", lengths.data()[sequence],
                                      ", but its parts make ", next});
  });
}

Sinusoids encoding_sinusoids(std::int64_t count, double min_timescale, double max_timescale) {
  if (!(min_timescale > 0 && max_timescale > 0)) {
    fail<Error>("get_positional_encoding",
                {"the timescales must be positive, but are ", std::to_string(min_timescale).c_str(), " and ",
                 std::to_string(max_timescale).c_str()});
  }
  const std::int64_t half = count / 2;
  const double decay = half > 1 ? std::log(max_timescale / min_timescale) / static_cast<double>(half - 1) : 0;
  Sinusoids waves;
  for (std::int64_t i = 0; i < count; ++i) {
    waves.frequencies.push_back(min_timescale * std::exp(-decay * static_cast<double>(i < half ? i : i - half)));
    waves.phases.push_back(i < half ? 0 : std::acos(0.0));
    waves.amplitudes.push_back(i < 2 * half ? 1 : 0);
  }
  return waves;
}

std::vector<double> rope_frequencies(Signature axis, std::int64_t size, double base) {
  if (size % 2 != 0) fail<ShapeError>("rope", {axis, " has size ", size, ", but needs a multiple of 2"});
  if (!(base > 0)) fail<Error>("rope", {"the base must be positive, but is ", std::to_string(base).c_str()});
  std::vector<double> frequencies;
  for (std::int64_t i = 0; i < size; i += 2)
    frequencies.push_back(std::pow(base, -static_cast<double>(i) / static_cast<double>(size)));
  return frequencies;
}

std::vector<double> gaussian_weights(double deviation, std::int64_t radius) {
  constexpr std::int64_t widest = 1 << 20;
  if (!(deviation > 0 && deviation < widest) || radius < -1 || radius > widest) {
    fail<Error>("gaussian_blur_2d", {"the deviation must be positive, the radius not negative, and both below ", widest,
                                     ", but they are ", std::to_string(deviation).c_str(), " and ", radius});
  }
  if (radius < 0) radius = static_cast<std::int64_t>(2 * deviation + 1);
  std::vector<double> weights;
  for (std::int64_t i = -radius; i <= radius; ++i)
    weights.push_back(std::exp(-std::pow(static_cast<double>(i) / deviation, 2) / 2));
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

}  // namespace axial::detail

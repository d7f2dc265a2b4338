// What the operations on windows do without types.
#include <algorithm>
#include <axial/ops/image/blur.hpp>
#include <axial/ops/index/pick_dims.hpp>
#include <cfloat>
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
    // An axis that stays as it is shares its lengths, which spares a GPU another upload of them.
    if (scaling.mul == 1 && scaling.add == 0 && scaling.divisor == 1 &&
        to.name(from.places[scaling.axis]) == from.dims.name(scaling.axis))
      continue;
    changed |= bit(scaling.axis);
    to.set_size(from.places[scaling.axis], scaled(scaling, from.dims.size(scaling.axis)));
  }
  inherit_sizes(to, from, changed);
  to.check_element_count();
  inherit_lengths(to, from, changed, stay);
  for (const Scaling& scaling : scalings) {
    if ((changed & bit(scaling.axis)) == 0) continue;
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

std::vector<double> gaussian_weights(double deviation, std::int64_t radius, kernels::Type type) {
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
  // A program may have told the processor to take subnormals for 0.
  const double least = type == kernels::Type::f64 ? DBL_MIN : FLT_MIN;
  weights.erase(std::remove_if(weights.begin(), weights.end(), [&](double weight) { return weight < least; }),
                weights.end());
  return weights;
}

}  // namespace axial::detail

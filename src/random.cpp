// Random values as a function of the seed and the element's number, so that no generator state is kept.
#include <axial/ops/create.hpp>
#include <axial/ops/loss.hpp>
#include <axial/ops/regularize.hpp>
#include <cmath>

namespace axial::detail {
namespace {

/// The SplitMix64 finaliser.
std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
  return bits ^ bits >> 31;
}

/// In [0, 1). Mixing the seed first keeps the streams of neighbouring seeds apart.
double uniform(std::uint64_t seed, std::int64_t number) {
  const std::uint64_t bits = mix(mix(seed) + (static_cast<std::uint64_t>(number) + 1) * 0x9E3779B97F4A7C15U);
  return static_cast<double>(bits >> 11) * 0x1p-53;
}

template <class Fill>
void with_floats(void* data, kernels::Type type, Fill fill) {
  if (type == kernels::Type::f32)
    fill(static_cast<float*>(data));
  else if (type == kernels::Type::f64)
    fill(static_cast<double*>(data));
  else if (type == kernels::Type::f16)
    fill(static_cast<Half*>(data));
  else
    fill(static_cast<BFloat16*>(data));
}

}  // namespace

void fill_normal(void* data, kernels::Type type, std::int64_t count, std::uint64_t seed) {
  with_floats(data, type, [&](auto* out) {
    using T = std::remove_pointer_t<decltype(out)>;
    // The Box-Muller transform.
    for (std::int64_t i = 0; i < count; i += 2) {
      const double radius = std::sqrt(-2 * std::log(1 - uniform(seed, i)));
      const double angle = 6.283185307179586 * uniform(seed, i + 1);
      out[i] = static_cast<T>(radius * std::cos(angle));
      if (i + 1 < count) out[i + 1] = static_cast<T>(radius * std::sin(angle));
    }
  });
}

void draw_keep_mask(const Dims& dims, double rate, std::uint64_t seed, bool* keep) {
  check_share("dropout", "the rate", rate);
  // Each position of each axis has a number that depends on the axis's name, and not on its place.
  std::vector<std::vector<std::uint64_t>> numbers(static_cast<std::size_t>(dims.rank()));
  for (int axis = 0; axis < dims.rank(); ++axis) {
    std::uint64_t name = mix(seed);
    for (const char letter : type_in(dims.name(axis)())) name = mix(name + static_cast<unsigned char>(letter));
    for (std::int64_t i = 0; i < dims.size(axis); ++i)
      numbers.data()[axis].push_back(mix(name + static_cast<std::uint64_t>(i) * 0x9E3779B97F4A7C15U));
  }
  Point point{};
  dims.for_each_point(bit(dims.rank()) - 1, point, [&] {
    std::uint64_t total = seed;
    for (int axis = 0; axis < dims.rank(); ++axis) total += numbers.data()[axis].data()[point.data()[axis]];
    *keep++ = uniform(total, 0) >= rate;
  });
}

void fill_uniform(void* data, kernels::Type type, std::int64_t count, std::uint64_t seed, double low, double high) {
  with_floats(data, type, [&](auto* out) {
    using T = std::remove_pointer_t<decltype(out)>;
    const auto rounded = [](double value) { return static_cast<double>(static_cast<T>(value)); };
    if (!(rounded(low) < rounded(high)) || !std::isfinite(rounded(high) - rounded(low))) {
      fail<Error>("random_uniform", {"the range must be finite and hold a ", kernels::name_of(type), ", but is from ",
                                     std::to_string(low).c_str(), " to ", std::to_string(high).c_str()});
    }
    for (std::int64_t i = 0; i < count; ++i) {
      const double value = low + (high - low) * uniform(seed, i);
      // What rounds up to `high` goes to `low`, which got only half of a rounding interval.
      out[i] = static_cast<T>(rounded(value) < rounded(high) ? value : low);
    }
  });
}

}  // namespace axial::detail

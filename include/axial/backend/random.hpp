// Random bits as a function of the seed and a number, so that no generator state is kept and all spaces agree.
#pragma once

#include <axial/config.hpp>
#include <cstdint>

namespace axial::detail::kernels {

// The constants of SplitMix64.
inline constexpr std::uint64_t state_step = 0x9E3779B97F4A7C15U;
inline constexpr std::uint64_t first_mixer = 0xBF58476D1CE4E5B9U;
inline constexpr std::uint64_t second_mixer = 0x94D049BB133111EBU;

/// The SplitMix64 finaliser.
AXIAL_HOST_DEVICE inline std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * first_mixer;
  bits = (bits ^ bits >> 27) * second_mixer;
  return bits ^ bits >> 31;
}

/// The bits with that `number` in the sequence that starts at `start`.
AXIAL_HOST_DEVICE inline std::uint64_t bits_at(std::uint64_t start, std::int64_t number) {
  return mix_bits(start + static_cast<std::uint64_t>(number) * state_step);
}

/// In [0, 1). Mixing the seed first keeps the streams of neighbouring seeds apart.
AXIAL_HOST_DEVICE inline double uniform_at(std::uint64_t seed, std::int64_t number) {
  return static_cast<double>(bits_at(mix_bits(seed), number + 1) >> 11) * 0x1p-53;
}

/// A `share` of the way from `low` to `high`. What rounds up to `high` goes to `low`, which got only half of a rounding
/// interval.
template <class T>
AXIAL_HOST_DEVICE T uniform_between(double low, double high, double share) {
  const auto value = static_cast<T>(low + (high - low) * share);
  // g++ does not vectorise a conversion in one arm of a choice.
  const auto lowest = static_cast<T>(low);
  return value < static_cast<T>(high) ? value : lowest;
}

}  // namespace axial::detail::kernels

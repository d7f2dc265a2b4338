// The vector loops of random values.
#pragma once

#include <cstdint>

namespace axial::detail::kernels::cpu {

/// Each loop makes a multiple of so many values.
inline constexpr std::int64_t draw_step = 16;

struct RandomLoops {
  /// `out[i] = uniform_at(seed, first + i)`.
  void (*shares)(double* out, std::uint64_t seed, std::int64_t first, std::int64_t count);
  /// The normal values from the even place `first` on, as `normal_pair` gives them, rounded.
  void (*normal)(float* out, std::uint64_t seed, std::int64_t first, std::int64_t count);
  /// `out[i] = uniform_at(seeds[i], 0) >= rate`.
  void (*kept)(bool* out, const std::uint64_t* seeds, double rate, std::int64_t count);
};

const RandomLoops& random_loops();

/// Defines the normal values at the even place `first` and the next, by the Box-Muller transform.
void normal_pair(double* out, std::uint64_t seed, std::int64_t first);

}  // namespace axial::detail::kernels::cpu

// The vector loops of rotary position embeddings.
#pragma once

#include <axial/backend/calls.hpp>

namespace axial::detail::kernels::cpu {

template <class T>
struct RotateLoops {
  /// Writes the `turns`: the cosines of `position` times each frequency, and then the sines, all times `scale`.
  void (*tabulate)(T* turns, const double* frequencies, std::int64_t pairs, double position, double scale);
  /// Turns a contiguous line whose pairs are `i` and `i + pairs`, or `2 * i` and `2 * i + 1`. `out` may be `in`.
  void (*turn_halves)(T* out, const T* in, const T* turns, std::int64_t pairs);
  void (*turn_neighbours)(T* out, const T* in, const T* turns, std::int64_t pairs);
};

/// `T` is `float` or `double`.
template <class T>
const RotateLoops<T>& rotate_loops();

}  // namespace axial::detail::kernels::cpu

// The vector loops of `sample`.
#pragma once

#include <axial/backend/calls.hpp>

namespace axial::detail::kernels::cpu {

/// The loops take whole blocks of this many logits.
inline constexpr std::int64_t logit_block = 256;

template <class T>
struct SampleLoops {
  /// Writes `exp((logit - largest) * scale)`, and 1 for a logit that is the largest.
  void (*weigh)(T* weights, const T* logits, std::int64_t blocks, T largest, T scale);
  /// Writes for each block the sum of the weights whose logits are above `bound`, or equal to it too if `takes_equal`.
  void (*sum_above)(double* sums, const T* weights, const T* logits, std::int64_t blocks, T bound, bool takes_equal);
  /// A number that only the `k` largest logits reach, and those that equal one of them. None may be NaN.
  T (*bound_for)(const T* logits, std::int64_t blocks, std::int64_t k);
};

/// `T` is `float` or `double`.
template <class T>
const SampleLoops<T>& sample_loops();

}  // namespace axial::detail::kernels::cpu

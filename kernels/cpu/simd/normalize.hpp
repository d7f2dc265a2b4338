// The vector loops of softmax and the norms.
#pragma once

#include <axial/backend/calls.hpp>

namespace axial::detail::kernels::cpu {

/// One contiguous line to normalise. `gain` and `bias` may be null, and `out` may be `in`.
template <class T>
struct Line {
  Normalization kind;
  T* out;
  const T* in;
  std::int64_t count;
  const T* gain;
  const T* bias;
  double epsilon;
};

template <class T>
struct NormalizeLoops {
  void (*normalize)(const Line<T>& line);
};

/// `T` is `float` or `double`.
template <class T>
const NormalizeLoops<T>& normalize_loops();

}  // namespace axial::detail::kernels::cpu

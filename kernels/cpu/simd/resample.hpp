// The vector loop of resizing.
#pragma once

#include <axial/backend/host/resampling.hpp>

namespace axial::detail::kernels::cpu {

/// Lines of entries, each of which is `width` adjacent elements.
template <class T>
struct EntryLines {
  T* data;
  std::int64_t line_stride;
  std::int64_t entry_stride;
  std::int64_t length;
};

/// Entry `i` of each line of `out` lies at `points[i]` of that line of `in`.
template <class T>
struct BlockResample {
  EntryLines<T> out;
  EntryLines<const T> in;
  std::int64_t lines;
  std::int64_t width;
  const Between* points;
};

template <class T>
struct ResampleLoops {
  void (*resample)(const BlockResample<T>& block);
};

/// `T` is `float` or `double`.
template <class T>
const ResampleLoops<T>& resample_loops();

}  // namespace axial::detail::kernels::cpu

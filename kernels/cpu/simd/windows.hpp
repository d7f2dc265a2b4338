// The vector loops of depthwise convolutions and pools.
#pragma once

#include <axial/backend/calls.hpp>

namespace axial::detail::kernels::cpu {

/// Copies rows of pixels, each of adjacent `channels`, and puts margins around each row. It may write up to a vector
/// past each row of `to`.
template <class T>
struct BlockFrame {
  T* to;
  std::int64_t to_pitch;
  const T* from;
  std::int64_t from_pitch;
  std::int64_t pixel_stride;
  std::int64_t rows;
  std::int64_t pixels;
  std::int64_t channels;
  /// In elements.
  std::int64_t before;
  std::int64_t after;
  T filler;
};

/// `out[i]` joins `in[i + taps[t]]` of all taps, in each row. A row of `in` is read for at least a vector.
template <class T>
struct BlockSlide {
  Windowing kind;
  T* out;
  std::int64_t out_pitch;
  const T* in;
  std::int64_t in_pitch;
  std::int64_t rows;
  std::int64_t width;
  const std::int64_t* taps;
  std::int64_t tap_count;
  /// The bias, and then each tap's weights. Each repeats after `period` elements, and goes on for one more vector.
  const T* weights;
  std::int64_t period;
  /// A mean divides by the product of these two.
  const T* row_counts;
  const T* column_counts;
};

template <class T>
struct WindowLoops {
  std::int64_t lanes;
  void (*frame)(const BlockFrame<T>& block);
  void (*slide)(const BlockSlide<T>& block);
};

/// `T` is `float` or `double`.
template <class T>
const WindowLoops<T>& window_loops();

}  // namespace axial::detail::kernels::cpu

// Windows over rows that have their margins in place, so that each tap is one offset.
#include "simd/windows.hpp"

#include "simd/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/windows.cpp"
#include <hwy/foreach_target.h>

#include <limits>

#include "simd/common-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace axial::detail::kernels::cpu::HWY_NAMESPACE {
namespace {

/// Copies less than a vector. Masked stores are slow on some processors, and a call of `memcpy` on all.
template <std::int64_t Piece, class T>
HWY_INLINE void copy_pieces(T* to, const T* from, std::int64_t count) {
  if constexpr (Piece > 0) {
    const std::int64_t done = count & Piece;
    if (done != 0) std::memcpy(to, from, Piece * sizeof(T));
    copy_pieces<Piece / 2>(to + done, from + done, count);
  }
}

template <class T>
HWY_INLINE void copy_adjacent(T* to, const T* from, std::int64_t count) {
  if (count < lanes<T>) return copy_pieces<lanes<T> / 2>(to, from, count);
  for (std::int64_t i = 0; i + lanes<T> < count; i += lanes<T>) store(to + i, load(from + i));
  store(to + count - lanes<T>, load(from + count - lanes<T>));
}

/// There are more of them than a vector holds.
template <class T>
HWY_INLINE void copy_every_other(T* to, const T* from, std::int64_t count) {
  Vec<T> even;
  Vec<T> odd;
  for (std::int64_t i = 0; i + lanes<T> < count; i += lanes<T>) {
    hn::LoadInterleaved2(Tag<T>(), from + 2 * i, even, odd);
    store(to + i, even);
  }
  // What follows the last one may not be read.
  hn::LoadInterleaved2(Tag<T>(), from + 2 * (count - lanes<T>)-1, even, odd);
  store(to + count - lanes<T>, odd);
}

template <class T>
HWY_INLINE void copy_pixels(T* to, const T* from, std::int64_t pixels, std::int64_t stride, std::int64_t channels) {
  if (stride == channels) return copy_adjacent(to, from, pixels * channels);
  if (channels == 1 && stride == 2 && pixels > lanes<T>) return copy_every_other(to, from, pixels);
  std::int64_t i = 0;
  if (channels == 1) {
    for (; i < pixels; ++i) to[i] = from[i * stride];
  } else if (channels < lanes<T> && stride > 0) {
    // The next pixel overwrites the spare lanes.
    const std::int64_t last = (pixels - 1) * stride + channels - lanes<T>;
    for (; i * stride <= last; ++i) store(to + i * channels, load(from + i * stride));
  }
  for (; i < pixels; ++i) copy_adjacent(to + i * channels, from + i * stride, channels);
}

template <class T>
void frame(const BlockFrame<T>& given) {
  const BlockFrame<T> block = given;
  const Vec<T> filler = splat(block.filler);
  const std::int64_t end = block.before + block.pixels * block.channels;
  for (std::int64_t row = 0; row < block.rows; ++row) {
    T* const to = block.to + row * block.to_pitch;
    for (std::int64_t i = 0; i < block.before; i += lanes<T>) store(to + i, filler);
    if (block.pixels > 0)
      copy_pixels(to + block.before, block.from + row * block.from_pitch, block.pixels, block.pixel_stride,
                  block.channels);
    for (std::int64_t i = 0; i < block.after; i += lanes<T>) store(to + end + i, filler);
  }
}

/// A tile has so many vectors only if they all have the same weights.
inline constexpr int in_phase = 8;

/// A place in a row, and in the period of the weights.
struct Column {
  std::int64_t at;
  std::int64_t phase;
};

template <Windowing Kind, int Rows, int Vectors, class T>
HWY_INLINE void slide_tile(const BlockSlide<T>& block, std::int64_t row, Column& column, std::int64_t phase_step) {
  constexpr bool is_weighted = Kind == Windowing::weighted_sum;
  Vec<T> totals[Rows][Vectors];
  std::int64_t phases[Vectors];
#pragma GCC unroll 8
  for (int v = 0; v < Vectors; ++v) {
    phases[v] = column.phase;
    column.phase += phase_step - (column.phase + phase_step >= block.period ? block.period : 0);
    const Vec<T> first = is_weighted ? load(block.weights + phases[v])
                                     : splat(Kind == Windowing::max ? -std::numeric_limits<T>::infinity() : T{0});
#pragma GCC unroll 8
    for (int r = 0; r < Rows; ++r) totals[r][v] = first;
  }
  const T* const in = block.in + row * block.in_pitch + column.at;
  const T* weights = block.weights;
  for (std::int64_t tap = 0; tap < block.tap_count; ++tap) {
    const T* const from = in + block.taps[tap];
    if constexpr (is_weighted) weights += block.period + lanes<T>;
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) {
#pragma GCC unroll 8
      for (int r = 0; r < Rows; ++r) {
        const Vec<T> next = load(from + r * block.in_pitch + v * lanes<T>);
        Vec<T>& total = totals[r][v];
        if constexpr (is_weighted)
          total = hn::MulAdd(next, load(weights + phases[Vectors == in_phase ? 0 : v]), total);
        else if constexpr (Kind == Windowing::mean)
          total = hn::Add(total, next);
        else  // Highway's Max leaves NaN to the instruction set.
          total = hn::IfThenElse(hn::Or(hn::Gt(next, total), hn::IsNaN(next)), next, total);
      }
    }
  }
#pragma GCC unroll 8
  for (int r = 0; r < Rows; ++r) {
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) {
      const std::int64_t at = column.at + v * lanes<T>;
      T* const to = block.out + (row + r) * block.out_pitch + at;
      Vec<T> result = totals[r][v];
      if constexpr (Kind == Windowing::mean)
        result = hn::Div(result, hn::Mul(splat(block.row_counts[row + r]), load(block.column_counts + at)));
      if (Vectors > 1 || block.width >= lanes<T>) {
        store(to, result);
      } else {
        T all[lanes<T>];
        store(all, result);
        copy_pieces<lanes<T> / 2>(to, all, block.width);
      }
    }
  }
  column.at += Vectors * lanes<T>;
}

/// The last tile of each direction overlaps the one before.
template <Windowing Kind, int Rows, int Vectors, class T>
HWY_NOINLINE void slide_rows(const BlockSlide<T>& given) {
  const BlockSlide<T> block = given;
  const std::int64_t phase_step = lanes<T> % block.period;
  const std::int64_t last = std::max<std::int64_t>(block.width - lanes<T>, 0);
  const Column last_column{last, last % block.period};
  for (std::int64_t next = 0; next < block.rows; next += Rows) {
    const std::int64_t row = std::min(next, block.rows - Rows);
    Column column{0, 0};
    while (column.at + Vectors * lanes<T> <= block.width)
      slide_tile<Kind, Rows, Vectors>(block, row, column, phase_step);
    while (Vectors > 2 && column.at + 2 * lanes<T> <= block.width)
      slide_tile<Kind, Rows, 2>(block, row, column, phase_step);
    while (column.at < block.width) {
      if (column.at > last) column = last_column;
      slide_tile<Kind, Rows, 1>(block, row, column, phase_step);
    }
  }
}

template <Windowing Kind, class T>
void slide_as(const BlockSlide<T>& block) {
  // Rows share the loads of the weights.
  if (block.rows >= 4) return slide_rows<Kind, 4, 2>(block);
  if constexpr (Kind == Windowing::weighted_sum) {
    if (lanes<T> % block.period == 0) return slide_rows<Kind, 1, in_phase>(block);
  }
  slide_rows<Kind, 1, 4>(block);
}

template <class T>
void slide(const BlockSlide<T>& block) {
  switch (block.kind) {
    case Windowing::weighted_sum: return slide_as<Windowing::weighted_sum>(block);
    case Windowing::max: return slide_as<Windowing::max>(block);
    case Windowing::mean: return slide_as<Windowing::mean>(block);
  }
}

template <class T>
constexpr WindowLoops<T> loops_of{lanes<T>, &frame<T>, &slide<T>};

ForFloats<WindowLoops> loops() { return {loops_of<float>, loops_of<double>}; }

}  // namespace
}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
AXIAL_EXPORT_FOR_FLOATS(WindowLoops, window_loops)
#endif

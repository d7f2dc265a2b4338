// The axes of a call on windows, as the CPU kernels walk them.
#pragma once

#include <axial/backend/calls.hpp>

#include "common/nest.hpp"

namespace axial::detail::kernels::cpu {

/// An axis with a window, of one tap if the call slides none along it. The default stands for no axis at all.
struct Side {
  int axis = -1;
  std::int64_t taps = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t before = 0;
  /// That of the result.
  std::int64_t size = 1;
  std::int64_t out_stride = 0;
  std::int64_t in_stride = 0;
  const WindowAxis* window = nullptr;

  Side() = default;
  Side(const OverWindows& call, int along)
      : axis(along),
        size(call.domain.axes[along].size),
        out_stride(call.out.strides[along]),
        in_stride(call.in.strides[along]) {
    for (int i = 0; i < call.count; ++i) {
      if (call.windows[i].axis == along) window = &call.windows[i];
    }
    if (!window) return;
    taps = window->taps;
    stride = window->stride;
    dilation = window->dilation;
    before = window->before;
  }

  std::int64_t weight_stride() const { return window ? window->weight_stride : 0; }

  /// Where the first tap of the result's `position` lies in the input.
  std::int64_t start(std::int64_t position) const { return position * stride - before; }

  std::int64_t out_length(const Domain& domain, const Point& point) const {
    return axis < 0 ? 1 : length_at(domain, axis, point);
  }

  std::int64_t in_length(const Domain& domain, const Point& point) const {
    if (!window) return out_length(domain, point);
    if (!window->lengths.data) return window->size;
    std::int64_t sequence = 0;
    for (int i = 0; i < domain.rank; ++i) sequence += point[i] * window->lengths.strides[i];
    return static_cast<const std::int64_t*>(window->lengths.data)[sequence];
  }
};

inline Axes slid_axes(const OverWindows& call) {
  Axes axes = 0;
  for (int i = 0; i < call.count; ++i) axes |= axis_bit(call.windows[i].axis);
  return axes;
}

/// The axes that some lengths of the result or of the input vary over.
inline Axes parents_in(const OverWindows& call) {
  Axes parents = parents_of(call.domain, all_axes(call.domain));
  for (int i = 0; i < call.count; ++i) {
    const Operand& lengths = call.windows[i].lengths;
    for (int axis = 0; lengths.data && axis < call.domain.rank; ++axis)
      parents |= lengths.strides[axis] != 0 ? axis_bit(axis) : 0;
  }
  return parents;
}

/// A range of numbers, without its `end`.
struct Interval {
  std::int64_t begin;
  std::int64_t end;

  std::int64_t count() const { return end - begin; }
};

/// Those `i` below `count` for which `start + i * step` lies in a sequence of that `length`.
inline Interval inside(std::int64_t start, std::int64_t step, std::int64_t count, std::int64_t length) {
  const auto steps = [&](std::int64_t distance) { return step == 1 ? distance : divide_up(distance, step); };
  const std::int64_t begin = start >= 0 ? 0 : std::min(count, steps(-start));
  if (start + (count - 1) * step < length) return {begin, count};
  return {begin, start >= length ? begin : std::max(begin, steps(length - start))};
}

}  // namespace axial::detail::kernels::cpu

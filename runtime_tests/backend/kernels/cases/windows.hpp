// What the cases of the calls on windows share. Only b is ever ragged, and then has three sequences along a.
#pragma once

#include <utility>

#include "../trial.hpp"

namespace suite {

/// A window along one axis, which is padded alike at both ends.
struct Along {
  int axis;
  Slide slide;
};
using Windows = std::vector<Along>;

inline std::int64_t window_count(const Slide& slide, std::int64_t length) {
  const std::int64_t room = length + 2 * slide.before - (slide.taps - 1) * slide.dilation - 1;
  return room < 0 ? 0 : room / slide.stride + 1;
}

inline Grid result_grid(const Grid& in, const Windows& windows) {
  Grid grid = in;
  for (const Along& window : windows) {
    const auto length = [&](std::int64_t sequence) { return window_count(window.slide, in.length(1, {{sequence}})); };
    grid = grid.resized(window.axis, window_count(window.slide, in.size(window.axis)));
    if (in.domain().axes[window.axis].lengths) grid = grid.ragged('b', {length(0), length(1), length(2)});
  }
  return grid;
}

/// It has the taps along the windows' axes.
inline Grid weight_grid(const Grid& in, const Windows& windows) {
  Grid grid = in.padded();
  for (const auto& [axis, slide] : windows) grid = grid.resized(axis, slide.taps);
  return grid;
}

inline Array lengths_along_b(Trial& trial, const Grid& grid) {
  Array lengths = trial.input("lengths", element_of(type_of<std::int64_t>), grid.only(axes_of("a")), "a");
  for (const Point& point : lengths.grid) lengths.set(point, static_cast<Number>(grid.length(1, point)));
  return lengths;
}

/// A call over `grid`, into which it points.
inline OverWindows over_windows(const Grid& grid, const Array& out, const Array& in, const Array& lengths,
                                const Windows& windows, const Operand& weight = {}) {
  OverWindows call{};
  call.domain = grid.domain();
  call.out = out.operand();
  call.in = in.operand();
  call.weight = weight;
  for (const auto& [axis, slide] : windows) {
    WindowAxis& window = call.windows[call.count++];
    window.axis = axis;
    window.taps = slide.taps;
    window.stride = slide.stride;
    window.dilation = slide.dilation;
    window.before = window.after = slide.before;
    window.size = in.grid.size(axis);
    if (call.domain.axes[axis].lengths) window.lengths = lengths.operand();
    window.weight_stride = std::exchange(call.weight.strides[axis], 0);
  }
  return call;
}

}  // namespace suite

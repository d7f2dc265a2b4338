// How a depthwise convolution or a pool is cut into tiles, and how a tile's input lies in its frame.
#pragma once

#include <numeric>
#include <utility>

#include "padding.hpp"
#include "parts.hpp"
#include "sides.hpp"

namespace axial::detail::kernels::cpu {

/// The elements of a frame, which should fit the L2 cache, and those of one with short rows, for the L1 cache.
inline constexpr std::int64_t large_frame = 24576;
inline constexpr std::int64_t small_frame = 4096;
/// A smaller side would copy more of its neighbours' input than of its own.
inline constexpr std::int64_t shortest_side = 8;

/// How a side lies in the frame: in strands, each of which holds every `stride`th position of the input.
struct Strands : Side {
  /// The most positions of the result in one tile.
  std::int64_t tile = 1;
  /// Tap `t` reads strand `t % count`, which starts where the first of its taps does.
  std::int64_t count = 1;
  /// How far that tap is ahead of tap `t - count`.
  std::int64_t shift = 0;
  /// What a strand holds beyond one position for each of the tile's.
  std::int64_t extra = 0;

  Strands() = default;
  explicit Strands(const Side& side) : Side(side) {}

  void cut(std::int64_t most) {
    tile = divide_up(size, divide_up(size, most));
    const std::int64_t common = std::gcd(stride, dilation);
    count = std::min(taps, stride / common);
    shift = dilation / common;
    extra = (taps - 1) / count * shift;
    // Taps that lie far apart share nothing.
    if (count * (tile + extra) <= taps * tile) return;
    count = taps;
    extra = 0;
  }
};

/// The roles of the axes. Those without one are looped over.
struct SlidePlan {
  /// It is not slid along, and the weights may vary over it.
  Side channel;
  std::int64_t weight_step = 0;
  std::int64_t bias_step = 0;
  std::int64_t chunk = 1;
  Strands across;
  Strands down;
  Side deep;
  Axes outer = 0;
  /// From one row of the frame to the next, and from one strand of `down` to the next.
  std::int64_t pitch = 0;
  std::int64_t strand_size = 0;
  /// The offset of each tap in the input, and in the weight.
  boost::container::small_vector<std::int64_t, 32> inputs;
  boost::container::small_vector<std::int64_t, 32> weights;

  SlidePlan(const SlideWindows& call, std::int64_t lanes) : outer(all_axes(call.domain)) {
    assign_axes(call, lanes);
    size_tiles(lanes);
    list_offsets();
  }

  std::int64_t frame_size() const { return deep.taps * across.count * down.count * strand_size; }

 private:
  /// Of those that have no role yet, the one that is innermost in the result, or -1.
  int innermost(const SlideWindows& call, Axes among) const {
    int best = -1;
    for (int axis = 0; axis < call.domain.rank; ++axis) {
      if ((among & outer & axis_bit(axis)) == 0) continue;
      if (best < 0 || call.out.strides[axis] <= call.out.strides[best]) best = axis;
    }
    return best;
  }

  Side take(const SlideWindows& call, int axis) {
    if (axis < 0) return {};
    outer &= ~axis_bit(axis);
    return {call, axis};
  }

  void take_channels(const SlideWindows& call, int axis) {
    channel = take(call, axis);
    weight_step = call.weight.strides[axis];
    bias_step = call.bias.strides[axis];
  }

  void assign_axes(const SlideWindows& call, std::int64_t lanes) {
    const int count = call.count;
    const Axes slid = slid_axes(call);
    const Axes parents = parents_in(call);
    Axes free = 0;
    Axes alike = 0;
    for (int axis = 0; axis < call.domain.rank; ++axis) {
      if (((slid | parents) & axis_bit(axis)) != 0 || call.domain.axes[axis].size == 1) continue;
      free |= axis_bit(axis);
      if (call.weight.strides[axis] == 0 && call.bias.strides[axis] == 0) alike |= axis_bit(axis);
    }
    if (const int first = innermost(call, free); first >= 0) {
      // Channels that are not innermost must be transposed, which pays only if the rows are very short.
      const Side inner(call, innermost(call, slid));
      const std::int64_t shortest = (alike & axis_bit(first)) != 0 && count == 1 ? 2 : inner.stride == 1 ? 16 : 5;
      const bool is_short = inner.size < shortest && call.domain.axes[first].size >= 2 * lanes;
      if (call.out.strides[first] < inner.out_stride || is_short) take_channels(call, first);
    }
    // A sole window goes down the rows if its channels fill them.
    if (count > 1 || channel.size < 4 * lanes)
      across = Strands(take(call, innermost(call, count < most_windows ? slid | alike : slid)));
    down = Strands(take(call, innermost(call, (outer & slid) != 0 ? slid : alike)));
    deep = take(call, innermost(call, slid));
  }

  void size_tiles(std::int64_t lanes) {
    const std::int64_t most = channel.out_stride != 1 ? 64 : across.size == 1 || channel.size > 2048 ? 512 : 2048;
    chunk = std::min(channel.size, round_up(divide_up(channel.size, divide_up(channel.size, most)), lanes));
    const std::int64_t pixel =
        chunk * deep.taps * std::min(across.taps, across.stride) * std::min(down.taps, down.stride);
    const std::int64_t least_rows = std::max(shortest_side, 2 * (down.taps - 1));
    across.cut(std::max({shortest_side, 2 * across.taps, large_frame / (pixel * (least_rows + down.taps))}));
    down.cut(std::max(least_rows, small_frame / (pixel * (across.tile + across.extra))));
    down.tile = std::min(down.size, round_up(down.tile, 4));
    pitch = (across.tile + across.extra) * chunk;
    // Long rows are aligned, and an odd number of cache lines keeps them from colliding in the cache.
    if (pitch >= 128) pitch = round_up(pitch, 16) | 16;
    strand_size = (down.tile + down.extra) * pitch;
  }

  void list_offsets() {
    for (std::int64_t z = 0; z < deep.taps; ++z) {
      for (std::int64_t y = 0; y < down.taps; ++y) {
        for (std::int64_t x = 0; x < across.taps; ++x) {
          inputs.push_back(z * deep.dilation * deep.in_stride + y * down.dilation * down.in_stride +
                           x * across.dilation * across.in_stride);
          weights.push_back(z * deep.weight_stride() + y * down.weight_stride() + x * across.weight_stride());
        }
      }
    }
  }
};

/// The same work with fewer windows, lengths and axes, which makes for larger tiles.
inline SlideWindows simplified(SlideWindows call) {
  Domain& domain = call.domain;
  WindowAxis* const windows = call.windows;
  for (int i = call.count - 1; i >= 0 && call.count > 1; --i) {
    const WindowAxis& window = windows[i];
    if (window.size == 1 && window.taps == 1 && window.before == 0 && domain.axes[window.axis].size == 1 &&
        !window.lengths.data)
      std::rotate(windows + i, windows + i + 1, windows + call.count--);
  }
  const auto ignores_padding = [](const WindowAxis& window) { return !window.lengths.data || window.stays_inside; };
  // A window costs several elements, so only the shortest sequences gain from computing their padding.
  const Axes parents = parents_of(domain, all_axes(domain));
  const bool are_short = parents != 0 && volume(domain, all_axes(domain) & ~parents) <= 64;
  if (std::all_of(windows, windows + call.count, ignores_padding) && are_short) {
    domain = with_padding(domain);
    for (int i = 0; i < call.count; ++i) windows[i].lengths = {};
  }
  const Axes fixed = slid_axes(call) | parents_in(call);
  for (int inner = domain.rank - 1, outer = inner - 1; outer >= 0; --outer) {
    const auto is_plain = [&](int axis) { return (fixed & axis_bit(axis)) == 0 && !domain.axes[axis].lengths; };
    bool joins = is_plain(inner) && is_plain(outer);
    for (const Operand* operand : {&call.out, &call.in, &call.weight, &call.bias})
      joins = joins && operand->strides[outer] == operand->strides[inner] * domain.axes[inner].size;
    if (joins)
      domain.axes[inner].size *= std::exchange(domain.axes[outer].size, 1);
    else
      inner = outer;
  }
  return call;
}

}  // namespace axial::detail::kernels::cpu

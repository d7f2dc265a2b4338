// Depthwise convolutions and pools. The input of each tile of the result is copied into a frame that stays in the
// cache, with its margins, and sorted so that every tap reads adjacent elements. A row of pixels is then one run of
// vectors, whatever the number of channels.
#include <axial/backend/combine.hpp>
#include <tuple>

#include "memory.hpp"
#include "move.hpp"
#include "parts.hpp"
#include "simd/windows.hpp"
#include "slide_plan.hpp"

namespace axial::detail::kernels::cpu {
namespace {

/// What a tile covers of one side, in a sequence whose input has that `length`.
struct TileSide {
  std::int64_t first;
  std::int64_t count;
  std::int64_t length;
};

/// One thread's tiles.
template <class T>
class Slider {
 public:
  enum Slot { out_slot, in_slot, weight_slot, bias_slot };

  Slider(const SlideWindows& call, const SlidePlan& plan)
      : call_(call),
        plan_(plan),
        loops_(window_loops<T>()),
        tap_count_(static_cast<std::int64_t>(plan.weights.size())) {
    const std::int64_t line = plan.across.tile * plan.chunk + loops_.lanes;
    const std::int64_t frame = round_up(plan.frame_size() + loops_.lanes, 16);
    const std::int64_t table =
        call.kind == Windowing::weighted_sum ? (tap_count_ + 1) * (plan.chunk + loops_.lanes) : line + plan.down.tile;
    frame_ = memory_.reserve(frame + table);
    table_ = frame_ + frame;
    row_counts_ = table_ + std::min(line, table);
  }

  /// Computes a `part` of the tiles at `cursor`.
  void run(const Cursor& cursor, const Part& part) {
    const auto whole = [&](const Side& side) {
      return TileSide{0, side.out_length(call_.domain, cursor.point), side.in_length(call_.domain, cursor.point)};
    };
    const std::int64_t channels = plan_.channel.out_length(call_.domain, cursor.point);
    const TileSide deep = whole(plan_.deep);
    const TileSide down = whole(plan_.down);
    const TileSide across = whole(plan_.across);
    Interval mine{0, INT64_MAX};
    if (part.count > 1) {
      const std::int64_t tiles = divide_up(channels, plan_.chunk) * deep.count *
                                 divide_up(down.count, plan_.down.tile) * divide_up(across.count, plan_.across.tile);
      std::tie(mine.begin, mine.end) = part.of(tiles);
    }
    std::int64_t tile = 0;
    for (std::int64_t c = 0; c < channels; c += plan_.chunk) {
      for (std::int64_t z = 0; z < deep.count; ++z) {
        for (std::int64_t y = 0; y < down.count; y += plan_.down.tile) {
          for (std::int64_t x = 0; x < across.count; x += plan_.across.tile, ++tile) {
            if (tile < mine.begin || tile >= mine.end) continue;
            channels_ = {c, std::min(plan_.chunk, channels - c), channels};
            deep_ = {z, 1, deep.length};
            down_ = {y, std::min(plan_.down.tile, down.count - y), down.length};
            across_ = {x, std::min(plan_.across.tile, across.count - x), across.length};
            compute(cursor);
          }
        }
      }
    }
  }

 private:
  void compute(const Cursor& cursor) {
    const Side& channel = plan_.channel;
    if (call_.kind == Windowing::weighted_sum) load_weights(cursor);
    if (call_.kind == Windowing::mean) count_taps();
    const std::int64_t origin = cursor.offsets[in_slot] + channels_.first * channel.in_stride;
    const bool is_in_place = needs_no_frame();
    if (!is_in_place) fill_frame(origin);
    if (!is_in_place && channels_.count != listed_channels_) list_taps();

    void* const out = address(call_.out, cursor.offsets[out_slot] + channels_.first * channel.out_stride +
                                             deep_.first * plan_.deep.out_stride + down_.first * plan_.down.out_stride +
                                             across_.first * plan_.across.out_stride);
    const std::int64_t width = across_.count * channels_.count;
    const bool is_direct = call_.out.type == type_of<T> && (channels_.count == 1 || channel.out_stride == 1) &&
                           (across_.count == 1 || plan_.across.out_stride == channels_.count);
    BlockSlide<T> block{};
    block.kind = call_.kind;
    block.out = is_direct ? static_cast<T*>(out) : staged_.reserve(plan_.strand_size);
    block.out_pitch = is_direct ? plan_.down.out_stride : width;
    block.in = frame_;
    block.in_pitch = plan_.pitch;
    block.rows = down_.count;
    block.width = width;
    block.taps = taps_.data();
    block.tap_count = tap_count_;
    if (is_in_place) {
      const auto start = [](const Side& side, const TileSide& tile) { return side.start(tile.first) * side.in_stride; };
      block.in = static_cast<const T*>(call_.in.data) + origin + start(plan_.deep, deep_) + start(plan_.down, down_) +
                 start(plan_.across, across_);
      block.in_pitch = plan_.down.stride * plan_.down.in_stride;
      block.taps = plan_.inputs.data();
    }
    block.weights = table_;
    block.period = channels_.count;
    block.row_counts = row_counts_;
    block.column_counts = table_;
    loops_.slide(block);
    if (is_direct) return;
    move_pixels({{out, call_.out.type, plan_.across.out_stride, channel.out_stride}, plan_.down.out_stride},
                dense_pixels(block.out, width), down_.count, across_.count);
  }

  /// Whether the tile's input is as good as a frame. Many taps would collide in the cache there.
  bool needs_no_frame() const {
    const auto has_no_margin = [](const Side& side, const TileSide& tile) {
      return side.start(tile.first) >= 0 &&
             side.start(tile.first + tile.count - 1) + (side.taps - 1) * side.dilation < tile.length;
    };
    return call_.in.type == type_of<T> && tap_count_ <= 9 && across_.count * channels_.count >= loops_.lanes &&
           (channels_.count == 1 || plan_.channel.in_stride == 1) &&
           (across_.count == 1 || plan_.across.stride * plan_.across.in_stride == channels_.count) &&
           has_no_margin(plan_.across, across_) && has_no_margin(plan_.down, down_) && has_no_margin(plan_.deep, deep_);
  }

  /// Rows, each of which is a plane of pixels and channels.
  struct Pixels {
    Plane row;
    std::int64_t pitch;
  };

  Pixels dense_pixels(T* data, std::int64_t pitch) const { return {{data, type_of<T>, channels_.count, 1}, pitch}; }

  /// For any types and strides, in as few planes as it can.
  void move_pixels(Pixels to, Pixels from, std::int64_t rows, std::int64_t pixels) const {
    const std::int64_t channels = channels_.count;
    const auto both = [&](const auto& holds) { return holds(to) && holds(from); };
    if (pixels == 1 || channels == 1 ||
        both([&](const Pixels& side) { return side.row.row_stride == channels * side.row.column_stride; })) {
      for (Pixels* side : {&to, &from}) {
        if (channels == 1) side->row.column_stride = side->row.row_stride;
        side->row.row_stride = side->pitch;
      }
      return move_plane(to.row, from.row, rows, pixels * channels);
    }
    if (both([&](const Pixels& side) { return side.pitch == pixels * side.row.row_stride; }))
      return move_plane(to.row, from.row, rows * pixels, channels);
    for (std::int64_t row = 0; row < rows; ++row) {
      const auto plane = [&](const Pixels& side) {
        Plane moved = side.row;
        moved.data = advance(moved.data, moved.type, row * side.pitch);
        return moved;
      };
      move_plane(plane(to), plane(from), pixels, channels);
    }
  }

  void list_taps() {
    const Strands& down = plan_.down;
    const Strands& across = plan_.across;
    listed_channels_ = channels_.count;
    taps_.clear();
    for (std::int64_t z = 0; z < plan_.deep.taps; ++z) {
      for (std::int64_t y = 0; y < down.taps; ++y) {
        for (std::int64_t x = 0; x < across.taps; ++x) {
          const std::int64_t strand = (z * across.count + x % across.count) * down.count + y % down.count;
          taps_.push_back(strand * plan_.strand_size + y / down.count * down.shift * plan_.pitch +
                          x / across.count * across.shift * channels_.count);
        }
      }
    }
  }

  /// One row of the table of weights.
  void load_line(T* to, const Operand& operand, std::int64_t offset, std::int64_t step) const {
    const std::int64_t count = channels_.count;
    if (!operand.data) return static_cast<void>(std::fill_n(to, count + loops_.lanes, T{0}));
    if (operand.type == type_of<T>) {
      for (std::int64_t i = 0; i < count; ++i) to[i] = static_cast<const T*>(operand.data)[offset + i * step];
    } else {
      move_run(to, type_of<T>, 1, address(operand, offset), operand.type, step, count);
    }
    if (count == 1) return static_cast<void>(std::fill_n(to + 1, loops_.lanes, T{*to}));
    for (std::int64_t i = 0; i < loops_.lanes; ++i) to[count + i] = to[i];
  }

  void load_weights(const Cursor& cursor) {
    const std::int64_t weight = cursor.offsets[weight_slot] + channels_.first * plan_.weight_step;
    const std::int64_t bias = cursor.offsets[bias_slot] + channels_.first * plan_.bias_step;
    if (!holds_other({weight, bias, channels_.count, 0})) return;
    T* to = table_;
    load_line(to, call_.bias, bias, plan_.bias_step);
    for (const std::int64_t tap : plan_.weights)
      load_line(to += channels_.count + loops_.lanes, call_.weight, weight + tap, plan_.weight_step);
  }

  /// Writes how many taps count at each position of the tile, `repeats` times.
  void count_along(T* to, const Side& side, const TileSide& tile, std::int64_t repeats, T factor) const {
    const bool pads = call_.counts_all && side.window;
    const std::int64_t start = side.start(tile.first) + (pads ? side.before : 0);
    const std::int64_t length = tile.length + (pads ? side.before + side.window->after : 0);
    const Interval whole = inside(start, side.stride, tile.count, length - (side.taps - 1) * side.dilation);
    std::fill_n(to + whole.begin * repeats, whole.count() * repeats, factor * static_cast<T>(side.taps));
    for (const Interval& edge : {Interval{0, whole.begin}, Interval{whole.end, tile.count}}) {
      for (std::int64_t i = edge.begin; i < edge.end; ++i) {
        const std::int64_t count = inside(start + i * side.stride, side.dilation, side.taps, length).count();
        std::fill_n(to + i * repeats, repeats, factor * static_cast<T>(std::max<std::int64_t>(count, 1)));
      }
    }
  }

  void count_taps() {
    T planes = 1;
    count_along(&planes, plan_.deep, deep_, 1, 1);
    count_along(row_counts_, plan_.down, down_, 1, planes);
    if (!holds_other({across_.first, across_.count, across_.length, channels_.count})) return;
    count_along(table_, plan_.across, across_, channels_.count, 1);
    std::fill_n(table_ + across_.count * channels_.count, loops_.lanes, T{1});
  }

  /// Whether the table must be filled for `key`.
  bool holds_other(const std::array<std::int64_t, 4>& key) { return std::exchange(table_key_, key) != key; }

  /// It writes in the order of the addresses, as each row may spill into the next.
  void fill_frame(std::int64_t origin) {
    T* to = frame_;
    for (std::int64_t z = 0; z < plan_.deep.taps; ++z) {
      const std::int64_t plane = plan_.deep.start(deep_.first) + z * plan_.deep.dilation;
      const bool has_plane = plane >= 0 && plane < deep_.length;
      for (std::int64_t x = 0; x < plan_.across.count; ++x) {
        for (std::int64_t y = 0; y < plan_.down.count; ++y, to += plan_.strand_size) {
          fill_strand(to, origin + plane * plan_.deep.in_stride,
                      plan_.down.start(down_.first) + y * plan_.down.dilation,
                      plan_.across.start(across_.first) + x * plan_.across.dilation, has_plane);
        }
      }
    }
  }

  void fill_strand(T* to, std::int64_t origin, std::int64_t top, std::int64_t left, bool has_plane) {
    const Strands& down = plan_.down;
    const Strands& across = plan_.across;
    const std::int64_t height = down_.count + down.extra;
    const std::int64_t width = across_.count + across.extra;
    const Interval pixels = inside(left, across.stride, width, across_.length);
    const Interval rows = has_plane && pixels.count() > 0 ? inside(top, down.stride, height, down_.length) : Interval{};
    BlockFrame<T> block{};
    block.to_pitch = plan_.pitch;
    block.channels = channels_.count;
    block.filler = call_.kind == Windowing::max ? minus_infinity<T> : T{0};
    const auto fill_rows = [&](std::int64_t begin, std::int64_t end) {
      if (begin == end) return;
      BlockFrame<T> margin = block;
      margin.to = to + begin * plan_.pitch;
      margin.rows = end - begin;
      margin.before = width * channels_.count;
      loops_.frame(margin);
    };
    fill_rows(0, rows.begin);
    if (rows.count() > 0) {
      const std::int64_t first = origin + (top + rows.begin * down.stride) * down.in_stride +
                                 (left + pixels.begin * across.stride) * across.in_stride;
      Pixels from{{address(call_.in, first), call_.in.type, across.stride * across.in_stride, plan_.channel.in_stride},
                  down.stride * down.in_stride};
      if (call_.in.type != type_of<T> || (channels_.count > 1 && plan_.channel.in_stride != 1)) {
        const Pixels plain = dense_pixels(staged_.reserve(plan_.strand_size), pixels.count() * channels_.count);
        move_pixels(plain, std::exchange(from, plain), rows.count(), pixels.count());
      }
      BlockFrame<T> middle = block;
      middle.to = to + rows.begin * plan_.pitch;
      middle.from = static_cast<const T*>(from.row.data);
      middle.from_pitch = from.pitch;
      middle.pixel_stride = from.row.row_stride;
      middle.rows = rows.count();
      middle.pixels = pixels.count();
      middle.before = pixels.begin * channels_.count;
      middle.after = (width - pixels.end) * channels_.count;
      loops_.frame(middle);
    }
    fill_rows(rows.end, height);
  }

  const SlideWindows& call_;
  const SlidePlan& plan_;
  const WindowLoops<T>& loops_;
  std::int64_t tap_count_;
  Scratch<T> memory_;
  /// Input or results that have another type or order.
  Scratch<T> staged_;
  T* frame_;
  /// The weights, or the counts of a mean's columns.
  T* table_;
  std::array<std::int64_t, 4> table_key_{};
  T* row_counts_;
  /// The offsets in the frame, for so many channels.
  boost::container::small_vector<std::int64_t, 32> taps_;
  std::int64_t listed_channels_ = 0;
  TileSide channels_{};
  TileSide deep_{};
  TileSide down_{};
  TileSide across_{};
};

template <class T>
void slide_windows(const SlideWindows& call) {
  const SlidePlan plan(call, window_loops<T>().lanes);
  const Nest nest(call.domain, plan.outer, {call.out.strides, call.in.strides, call.weight.strides, call.bias.strides},
                  parents_in(call));
  const double cost = volume(call.domain, all_axes(call.domain)) * (1 + static_cast<double>(plan.weights.size()) / 4);
  parallel_in_parts(nest, cost, [&](const Window& window, const Part& part) {
    Slider<T> slider(call, plan);
    Cursor cursor = nest.start();
    nest.for_each_point(cursor, window, [&] { slider.run(cursor, part); });
  });
}

}  // namespace

void run(const SlideWindows& call) {
  if (volume(call.domain, all_axes(call.domain)) == 0) return;
  with_computed_float(call.out.type, [&](auto zero) { slide_windows<decltype(zero)>(simplified(call)); });
}

}  // namespace axial::detail::kernels::cpu

// The axes are a for the batch, b and c for an image, and d for the channels. In a convolution, d is for the groups, e
// for a group's outputs and f for its inputs. A geometry's grid is that of the input, and a weight has its taps along b
// and c.
#include <cmath>

#include "../table.hpp"

namespace suite {
namespace {

struct Pooling {
  const char* name;
  Windowing kind;
  bool counts_all;
  /// Whether what follows a sequence comes from rounding up, and so is no padding.
  bool rounds_up = false;
};

constexpr Pooling poolings[] = {{"weighted sum", Windowing::weighted_sum, false},
                                {"max", Windowing::max, false},
                                {"mean", Windowing::mean, false},
                                {"mean of all taps", Windowing::mean, true},
                                {"mean that rounds up", Windowing::mean, true, true}};

std::int64_t window_count(const Slide& slide, std::int64_t length) {
  const std::int64_t room = length + 2 * slide.before - (slide.taps - 1) * slide.dilation - 1;
  return room < 0 ? 0 : room / slide.stride + 1;
}

class WindowCheck {
 public:
  WindowCheck(Trial& trial, const Element& element, const Geometry& is)
      : grid_(result_grid(is.grid)),
        in_(trial.input("in", element, is.grid, is.in)),
        weight_(trial.input("weight", element, is.grid.resized(1, slide_down.taps).resized(2, slide_across.taps),
                            is.other)),
        lengths_(trial.input("lengths", element_of(type_of<std::int64_t>), is.grid, "a")),
        out_(trial.output("out", element, grid_, is.out)) {
    for (const Point& point : lengths_.grid) lengths_.set(point, static_cast<Number>(is.grid.length(1, point)));
  }

  OverWindows call(const Pooling& how) const {
    OverWindows call{};
    call.domain = grid_.domain();
    call.count = 2;
    call.out = out_.operand();
    call.in = in_.operand();
    if (how.kind == Windowing::weighted_sum) call.weight = weight_.operand();
    for (const int axis : {1, 2}) {
      const Slide& slide = axis == 1 ? slide_down : slide_across;
      call.windows[axis - 1] = {axis,
                                slide.taps,
                                slide.stride,
                                slide.dilation,
                                slide.before,
                                in_.grid.size(axis),
                                {},
                                std::exchange(call.weight.strides[axis], 0),
                                how.rounds_up ? 0 : slide.before};
    }
    if (call.domain.axes[1].lengths) call.windows[0].lengths = lengths_.operand();
    return call;
  }

  void expect(const Pooling& how) const {
    const Element& element = out_.element;
    for (const Point& point : out_.grid) {
      Number total = how.kind != Windowing::max ? 0 : element.is_float ? -infinity : element.lowest;
      Number magnitude = 0;
      Number count = 0;
      for (const Point& tap : weight_.grid.only(axes_of("bcf"))) {
        Point from = point.with(5, tap.at[5]);
        const Point factor = from.with(1, tap.at[1]).with(2, tap.at[2]);
        from.at[1] = point.at[1] * slide_down.stride + tap.at[1] * slide_down.dilation - slide_down.before;
        from.at[2] = point.at[2] * slide_across.stride + tap.at[2] * slide_across.dilation - slide_across.before;
        const bool is_before = from.at[1] < 0 || from.at[2] < 0;
        const bool is_after = from.at[1] >= in_.grid.length(1, from) || from.at[2] >= in_.grid.size(2);
        count += (how.counts_all ? !(is_after && how.rounds_up) : !is_before && !is_after) ? 1 : 0;
        if (is_before || is_after) continue;
        const Number term =
            how.kind == Windowing::weighted_sum ? element.product(in_(from), weight_(factor)) : in_(from);
        total = how.kind == Windowing::max ? std::fmax(total, term) : element.sum(total, term);
        magnitude += how.kind == Windowing::max ? 0 : std::fabs(term);
      }
      if (how.kind == Windowing::mean && count > 0) total /= count;
      out_.expect(point, total, 3 * element.computed().epsilon * magnitude);
    }
  }

 private:
  /// A ragged input has three sequences.
  static Grid result_grid(const Grid& in) {
    const Grid full =
        in.resized(1, window_count(slide_down, in.size(1))).resized(2, window_count(slide_across, in.size(2)));
    const auto length = [&](std::int64_t sequence) { return window_count(slide_down, in.length(1, {{sequence}})); };
    return in.domain().axes[1].lengths ? full.ragged('b', {length(0), length(1), length(2)}) : full;
  }

  Grid grid_;
  Array in_;
  Array weight_;
  Array lengths_;
  Array out_;
};

void check_pooling(Trial& trial, const Pooling& how, const Element& element, const Geometry& is) {
  const WindowCheck check(trial, element, is);
  trial.run(SlideWindows{check.call(how), how.counts_all}, how.kind);
  check.expect(how);
}

/// A convolution that is declined must write nothing.
void check_convolution(Trial& trial, const Element& element, const Geometry& is, bool is_dense) {
  const WindowCheck check(trial, element, is);
  const bool is_taken =
      trial.run(Convolve{check.call(poolings[0]), axes_of("abcde"), axes_of("abcdf"), axes_of("def")});
  require(is_taken || !is_dense || !trial.driver().has_convolutions(), "dense images are convolved");
  if (is_taken) check.expect(poolings[0]);
}

}  // namespace

void add_windows(Table& table) {
  const Geometry pooled[] = {{{1, 0, 3, 2}, "abcd", "abcd", "bcd"},
                             {{1, 1, 1, 1}, "abcd", "abcd", "bcd"},
                             {{2, 5, 4, 16}, "abcd", "abcd", "bcd"},
                             {{1, 6, 5, 7}, "abcd", "dBac+", "dcb"},
                             {Grid{3, 7, 3, 9}.ragged('b', {7, 0, 2}), "abcd", "abcd", "bcd"}};
  const Geometry dense[] = {{{2, 5, 4, 1, 3, 2}, "abcde", "abcdf", "debcf"},
                            {{2, 6, 3, 2, 3, 4}, "adebc", "adfbc", "bcdfe"}};
  const Geometry others[] = {{{2, 5, 4, 1, 3, 2}, "abcde", "abcdf+", "debcf"},
                             {Grid{3, 5, 4, 1, 3, 2}.ragged('b', {5, 0, 2}), "abcde", "abcdf", "debcf"}};
  for (const Element& element : elements()) {
    for (const Pooling& how : poolings) {
      if (element.is_bool || (how.kind == Windowing::mean && !element.is_float)) continue;
      for (const Geometry& is : pooled) {
        table.add("SlideWindows", element, how.name, is,
                  [&how, &element, is](Trial& trial) { check_pooling(trial, how, element, is); });
      }
    }
    if (!element.is_float) continue;
    for (const bool is_dense : {true, false}) {
      for (const Geometry& is : is_dense ? dense : others) {
        table.add("Convolve", element, is_dense ? "dense" : "not dense", is,
                  [=, &element](Trial& trial) { check_convolution(trial, element, is, is_dense); });
      }
    }
  }
}

}  // namespace suite

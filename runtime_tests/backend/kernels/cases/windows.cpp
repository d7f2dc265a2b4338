// The axes are a for the batch, b and c for an image, and d for the channels. In a convolution, d is for the groups, e
// for a group's outputs and f for its inputs. A geometry's grid is that of the input, and a weight has its taps along b
// and c.
#include "windows.hpp"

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

const Windows& fused_windows() {
  static const Windows windows{{1, slide_down}, {2, slide_across}};
  return windows;
}

class WindowCheck {
 public:
  /// An empty `bias` is none, and else its storage.
  WindowCheck(Trial& trial, const Element& element, const Geometry& is, const Windows& windows = fused_windows(),
              const char* bias = "")
      : windows_(windows),
        grid_(result_grid(is.grid, windows)),
        in_(trial.input("in", element, is.grid, is.in)),
        weight_(trial.input("weight", element, weight_grid(is.grid, windows), is.other)),
        bias_(trial.input("bias", element, is.grid.padded(), bias)),
        has_bias_(*bias != 0),
        lengths_(lengths_along_b(trial, is.grid)),
        out_(trial.output("out", element, grid_, is.out)) {}

  OverWindows call(const Pooling& how) const {
    const Operand weight = how.kind == Windowing::weighted_sum ? weight_.operand() : Operand{};
    OverWindows call = over_windows(grid_, out_, in_, lengths_, windows_, weight);
    for (int i = 0; how.rounds_up && i < call.count; ++i) call.windows[i].after = 0;
    return call;
  }

  Operand bias() const { return has_bias_ ? bias_.operand() : Operand{}; }

  void expect(const Pooling& how) const {
    const Element& element = out_.element;
    Axes summed = axes_of("f");
    for (const Along& window : windows_) summed |= axis_bit(window.axis);
    const Grid taps = weight_.grid.only(summed);
    for (const Point& point : out_.grid) {
      Number total = how.kind != Windowing::max ? 0 : element.is_float ? -infinity : element.lowest;
      if (has_bias_ && how.kind == Windowing::weighted_sum) total = bias_(point);
      Number magnitude = how.kind == Windowing::max ? 0 : std::fabs(total);
      Number count = 0;
      for (const Point& tap : taps) {
        Point from = point.with(5, tap.at[5]);
        Point factor = from;
        bool is_before = false;
        bool is_after = false;
        for (const auto& [axis, slide] : windows_) {
          factor.at[axis] = tap.at[axis];
          from.at[axis] = point.at[axis] * slide.stride + tap.at[axis] * slide.dilation - slide.before;
          is_before = is_before || from.at[axis] < 0;
          is_after = is_after || from.at[axis] >= in_.grid.length(axis, from);
        }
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
  Windows windows_;
  Grid grid_;
  Array in_;
  Array weight_;
  Array bias_;
  bool has_bias_;
  Array lengths_;
  Array out_;
};

void check_pooling(Trial& trial, const Pooling& how, const WindowCheck& check) {
  const Operand bias = how.kind == Windowing::weighted_sum ? check.bias() : Operand{};
  trial.run(SlideWindows{check.call(how), how.counts_all, how.kind, bias}, how.kind);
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
        table.add("SlideWindows", element, how.name, is, [&how, &element, is](Trial& trial) {
          check_pooling(trial, how, {trial, element, is});
        });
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

void add_image_windows(Table& table) {
  struct Example {
    const char* name;
    Geometry is;
    Windows windows;
    const char* bias = "";
  };
  const Slide same{3, 1, 1, 1};
  const Slide halving{2, 2, 1, 0};
  const Slide single{1, 1, 1, 0};
  const Grid ragged = Grid{3, 7, 3, 9}.ragged('b', {7, 0, 2});
  const Example for_all_floats[] = {
      {"channels last", {{2, 5, 4, 5}, "abcd", "abcd", "bcd"}, fused_windows(), "d"},
      {"channels first", {{1, 6, 5, 2}, "adbc", "adbc", "dbc"}, {{1, same}, {2, same}}, "d"},
      {"any strides", {{1, 6, 5, 7}, "abcd", "dBac+", "dcb"}, fused_windows(), "d*"},
      {"ragged", {ragged, "abcd", "abcd", "bcd"}, fused_windows()},
      {"empty", {{1, 0, 3, 2}, "abcd", "abcd", "bcd"}, fused_windows()},
      {"only margins", {{1, 0, 3, 2}, "abcd", "abcd", "bcd"}, {{1, {2, 1, 1, 2}}}}};
  const Example for_float[] = {
      {"few channels", {{1, 5, 23, 3}, "abcd", "abcd", "bcd"}, {{1, same}, {2, same}}, "d"},
      {"few channels apart", {{1, 4, 23, 3}, "abcd", "abcd", "bcd"}, {{1, halving}, {2, {3, 2, 1, 1}}}},
      {"every other", {{1, 9, 71, 1}, "abcd", "abcd", "bc"}, {{1, halving}, {2, {3, 2, 1, 1}}}},
      {"every third", {{2, 1, 50, 1}, "abcd", "abcd", "ac"}, {{2, {4, 3, 2, 3}}}, "a"},
      {"taps far apart", {{1, 2, 30, 2}, "abcd", "abcd", "cd"}, {{2, {2, 1, 25, 1}}}},
      {"several tiles", {{1, 10, 10, 260}, "abcd", "abcd", "bcd"}, {{1, {2, 1, 1, 0}}, {2, {2, 1, 1, 1}}}},
      {"a long line", {{1, 1, 2800, 1}, "abcd", "abcd", "c"}, {{2, {2, 1, 1, 1}}}},
      {"chunks of channels", {{1, 5, 1, 530}, "abcd", "abcd", "bd"}, {{1, {2, 1, 1, 1}}}, "d"},
      {"joined channels", {ragged, "abcd", "abcd", "bcd"}, {{1, same}}, "cd"},
      {"channels that do not join", {{1, 6, 7, 3}, "abcd", "abcd", "bd"}, {{1, same}}},
      {"ragged rows", {ragged, "abcd", "abcd", "d"}, {{3, same}}},
      {"ragged channels", {ragged, "adcb", "abcd", "c"}, {{2, same}}},
      {"batch innermost", {ragged, "cdba", "cdba", "b"}, {{1, same}}},
      {"small planes", {{1, 3, 2, 70}, "adbc", "adbc", "dbc"}, {{1, same}, {2, halving}}, "d"},
      {"three windows", {{4, 5, 6, 2}, "abcd", "abcd", "abcd"}, {{0, {3, 2, 1, 1}}, {1, halving}, {2, same}}},
      {"no margins", {{2, 9, 2, 17}, "abcd", "abcd", "bcd"}, {{1, halving}}},
      {"no margins in two windows", {{2, 6, 9, 3}, "abcd", "aBcd", "bcd"}, {{1, halving}, {2, {2, 1, 2, 0}}}},
      {"a window that does nothing", {{2, 1, 5, 3}, "abcd", "abcd", "bcd"}, {{1, single}, {2, same}}},
      {"a single tap", {{2, 3, 4, 5}, "abcd", "ab", "d"}, {{2, single}}}};
  const auto add = [&](const Element& element, const Example& example) {
    for (const Pooling& how : poolings) {
      table.add("SlideWindows", element, how.name, example.is, [&how, &element, example](Trial& trial) {
        check_pooling(trial, how, {trial, element, example.is, example.windows, example.bias});
      });
      table.note(example.name);
    }
  };
  for (const Element& element : elements()) {
    for (const Example& example : for_all_floats) {
      if (element.is_float) add(element, example);
    }
  }
  for (const Example& example : for_float) add(element_of(Type::f32), example);
}

}  // namespace suite

// A weight is packed, and slid over images. The axes are a for the batch, b and c for an image, d for the outputs and e
// for the inputs. A geometry's grid is that of the input, and the weight has its taps along the windows' axes.
#include <algorithm>
#include <cmath>

#include "../table.hpp"
#include "windows.hpp"

namespace suite {
namespace {

struct Filter {
  const char* name;
  Geometry is;
  Windows windows;
  bool may_transform = false;
};

void check_filter(Trial& trial, const Element& element, const Filter& filter, Activation activation) {
  const Geometry& is = filter.is;
  const Grid grid = result_grid(is.grid, filter.windows);
  const Array in = trial.input("in", element, is.grid, is.in);
  const Array weight = trial.input("weight", element, weight_grid(is.grid, filter.windows), is.other);
  const Array bias = trial.input("bias", element, is.grid, "d*");
  const Array lengths = lengths_along_b(trial, is.grid);
  const Array out = trial.output("out", element, grid, is.out);
  const bool has_bias = activation != Activation::none;

  PackFilter packing{{}, weight.operand(), has_bias ? bias.operand() : Operand{}, element.type, filter.may_transform};
  Axes summed = axes_of("e");
  const auto add_axis = [&](int axis) {
    packing.weight.strides[packing.domain.rank] = weight.strides.at[axis];
    packing.bias.strides[packing.domain.rank] = bias.strides.at[axis];
    packing.domain.axes[packing.domain.rank++].size = weight.grid.size(axis);
  };
  add_axis(3);
  add_axis(4);
  for (const Along& window : filter.windows) {
    add_axis(window.axis);
    summed |= axis_bit(window.axis);
  }
  const Weight packed = trial.run(packing);
  ApplyFilter call{over_windows(grid, out, in, lengths, filter.windows), activation, packed.get()};
  call.domain.rank = 3;
  trial.run(call);

  const Grid terms = weight.grid.only(summed);
  for (const Point& point : out.grid) {
    Number sum = has_bias ? bias(point) : 0;
    Number magnitude = std::fabs(sum);
    for (const Point& term : terms) {
      Point from = point.with(4, term.at[4]);
      for (const auto& [axis, slide] : filter.windows)
        from.at[axis] = point.at[axis] * slide.stride + term.at[axis] * slide.dilation - slide.before;
      const auto is_inside = [&](const Along& window) {
        return from.at[window.axis] >= 0 && from.at[window.axis] < is.grid.length(window.axis, from);
      };
      if (!std::all_of(filter.windows.begin(), filter.windows.end(), is_inside)) continue;
      const Number product = in(from)*weight(term.with(3, point.at[3]));
      sum += product;
      magnitude += std::fabs(product);
    }
    out.expect(point, activation == Activation::relu ? std::fmax(sum, 0.0L) : sum, 4 * element.epsilon * magnitude);
  }
}

}  // namespace

void add_filters(Table& table) {
  const Slide same{3, 1, 1, 1};
  const Slide strided{1, 2, 1, 0};
  const Grid ragged = Grid{3, 5, 3, 5, 3}.ragged('b', {5, 0, 2});
  const Filter filters[] = {
      {"ragged", {ragged, "abcd", "abce+", "debc"}, {{1, slide_down}, {2, slide_across}}},
      {"one tap", {ragged, "abcd", "abce", "de"}, {{1, strided}, {2, strided}}},
      {"one padded tap", {ragged, "abcd", "abce", "ed"}, {{2, {1, 1, 1, 1}}}},
      {"several blocks", {{2, 1, 101, 2, 1}, "abcd", "abce", "dec"}, {{2, same}}},
      {"several groups", {{1, 1, 3, 131, 2}, "abcd", "abce", "ced"}, {{2, same}}},
      {"three windows", {{3, 3, 2, 2, 2}, "abcd", "cBae", "deabc"}, {{0, slide_down}, {1, same}, {2, slide_across}}},
      {"only margins", {{1, 0, 2, 2, 2}, "abcd", "abce", "deb"}, {{1, {2, 1, 1, 2}}}},
      {"no inputs", {{1, 2, 2, 2, 0}, "abcd", "abce", "deb"}, {{1, same}}},
      {"transformed",
       {Grid{3, 3, 1, 33, 35}.ragged('b', {3, 0, 1}), "abcd", "abce+", "debc"},
       {{1, same}, {2, {3, 1, 1, 2}}},
       true}};
  for (const Type type : {Type::f32, Type::f64}) {
    const Element& element = element_of(type);
    const Activation activation = is_single(element) ? Activation::relu : Activation::none;
    for (const Filter& filter : filters) {
      table.add("ApplyFilter", element, filter.name, filter.is,
                [=, &element](Trial& trial) { check_filter(trial, element, filter, activation); });
    }
  }
}

}  // namespace suite

#include <algorithm>
#include <cmath>

#include "../table.hpp"

namespace suite {
namespace {

void check_scan(Trial& trial, const Element& element, const Geometry& is, int axis, bool exclusive, bool reversed) {
  const Array in = trial.input("in", element, is.grid, is.in);
  const Array out = trial.output("out", element, is.grid, is.out);
  trial.run(Scan{is.grid.domain(), axis, exclusive, reversed, out.operand(), in.operand()});
  // Floats are added as doubles, and reach 16 bits by way of a `float`.
  const Number second_rounding = is_short_float(element.type) ? element.computed().epsilon : 0;
  for (const Point& start : is.grid.only(~axis_bit(axis))) {
    std::vector<Point> line = is.grid.line(axis, start);
    if (reversed) std::reverse(line.begin(), line.end());
    Number sum = 0;
    Number magnitude = 0;
    for (const Point& point : line) {
      const Number next = element.sum(sum, in(point));
      const Number value = exclusive ? sum : next;
      magnitude += element.is_float ? std::fabs(in(point)) : 0;
      out.expect(point, value, magnitude * 0x1p-50L + std::fabs(value) * second_rounding);
      sum = next;
    }
  }
}

}  // namespace

void add_scans(Table& table) {
  const Grid rows = Grid{3, 5, 9}.ragged('b', {5, 0, 2});
  const Grid columns = Grid{3, 2, 43}.ragged('c', {43, 0, 17});
  for (const Element& element : elements()) {
    if (element.is_bool) continue;
    for (const bool exclusive : {false, true}) {
      for (const bool reversed : {false, true}) {
        const auto add = [&](char along, const Geometry& is) {
          table.add("Scan", element, (exclusive ? "exclusive" : "inclusive") + std::string(reversed ? " reversed" : ""),
                    is,
                    [=, &element](Trial& trial) { check_scan(trial, element, is, along - 'a', exclusive, reversed); });
          table.note(std::string("along ") + along);
        };
        for (const std::int64_t size : {0, 1, 7, 131}) add('c', {{1, 2, size}, "abc", "abc"});
        add('c', {{2, 3, 5}, "abc", "CaB+"});
        add('c', {rows, "abc", "ac"});
        add('c', {columns, "abc", "abc"});
        add('c', {columns, "cba", "cba"});
        add('b', {rows, "abc", "abc*"});
        if (!is_single(element)) continue;
        add('b', {{1, 3, 17}, "abc", "acb"});
        // A GPU cuts the first line into parts. The host sums the second grid in groups, and shares out the third.
        add('c', {{1, 1, 2100}, "abc", "abc"});
        add('b', {{1, 3, 1030}, "abc", "abc"});
        add('c', {Grid{5, 10, 2000}.ragged('c', {40, 0, 9, 17, 33}), "abc", "abc"});
      }
    }
  }
}

}  // namespace suite

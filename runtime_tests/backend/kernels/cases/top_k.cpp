#include <cmath>

#include "../table.hpp"

namespace suite {
namespace {

/// Many ties, both zeros, the infinities and NaN; or for integers, the whole range too.
Number ranked_value(const Element& element, std::uint64_t random) {
  constexpr Number edges[] = {not_a_number, infinity, -infinity, -0.0L};
  if (element.is_float && random % 61 < 4) return edges[random % 61];
  return (random >> 8) % 2 == 0 ? small_value(element, random >> 9) : any_value(element, random);
}

/// NaN is the largest value.
bool is_above(Number a, Number b) { return std::isnan(a) ? !std::isnan(b) : a > b; }

void check_ranking(Trial& trial, const Element& element, const Geometry& is, int axis, bool largest,
                   std::int64_t count) {
  const Array in = trial.input("in", element, is.grid, is.in, is.grid.count() < 1000 ? ranked_value : any_value);
  const Array out = trial.output("out", element_of(type_of<std::int64_t>), is.grid.resized(axis, count), is.out);
  trial.run(TopK{is.grid.domain(), axis, largest, count, out.operand(), in.operand()});
  for (const Point& start : is.grid.only(~axis_bit(axis))) {
    // The best positions so far. Each new one goes behind its equals.
    std::vector<std::int64_t> best;
    for (const Point& point : is.grid.line(axis, start)) {
      std::size_t place = best.size();
      for (; place > 0; --place) {
        const Number other = in(start.with(axis, best[place - 1]));
        if (!(largest ? is_above(in(point), other) : is_above(other, in(point)))) break;
      }
      if (static_cast<std::int64_t>(place) < count)
        best.insert(best.begin() + static_cast<std::int64_t>(place), point.at[axis]);
      if (static_cast<std::int64_t>(best.size()) > count) best.pop_back();
    }
    std::int64_t place = 0;
    for (const std::int64_t position : best) out.expect(start.with(axis, place++), static_cast<Number>(position));
  }
}

}  // namespace

void add_rankings(Table& table) {
  const Grid rows = Grid{3, 5, 9}.ragged('b', {5, 0, 2});
  const Grid columns = Grid{3, 2, 43}.ragged('c', {43, 0, 3});
  for (const Element& element : elements()) {
    for (const bool largest : {true, false}) {
      const auto add = [&](char along, std::int64_t count, const Geometry& is) {
        table.add("TopK", element, largest ? "largest" : "smallest", is,
                  [=, &element](Trial& trial) { check_ranking(trial, element, is, along - 'a', largest, count); });
        table.note(std::to_string(count) + " along " + along);
      };
      add('c', 0, {{1, 2, 5}, "abc", "abc"});
      add('c', 1, {{1, 1, 1}, "abc", "abc"});
      add('c', 7, {{1, 3, 7}, "abc", "abc"});
      add('c', 3, {{2, 3, 21}, "abc", "CaB+"});
      add('c', 9, {{1, 1, 150}, "abc", "abc"});
      // The host sorts all of this line.
      add('c', 70, {{1, 1, 70}, "abc", "abc"});
      add('c', 2, {rows, "abc", "abc*"});
      add('c', 5, {columns, "abc", "abc"});
      add('b', 3, {rows, "abc", "abc"});
      if (!is_single(element)) continue;
      // The host finds no bound for so many, and ranks these short lines eight at a time.
      add('c', 65, {{1, 1, 1100}, "abc", "abc"});
      add('b', 2, {{1, 40, 11}, "abc", "abc"});
      // The host moves these lines in groups.
      add('b', 2, {{1, 66, 17}, "abc", "abc"});
      // A GPU merges the chunks of the first, and the host shares out the second.
      add('c', 20, {Grid{2, 1, 4200}.ragged('c', {4200, 7}), "abc", "abc"});
      add('c', 4, {Grid{5, 10, 2000}.ragged('c', {40, 0, 9, 17, 3}), "abc", "abc"});
    }
  }
}

}  // namespace suite

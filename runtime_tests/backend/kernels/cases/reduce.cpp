#include <cmath>
#include <cstring>

#include "../table.hpp"

namespace suite {
namespace {

struct NamedReduction {
  const char* name;
  Reduction kind;

  bool finds() const { return kind == Reduction::argmax || kind == Reduction::argmin; }
  bool wants_largest() const { return kind == Reduction::max || kind == Reduction::argmax; }
  bool compares() const { return finds() || kind == Reduction::max || kind == Reduction::min; }
  bool takes(const Element& element) const {
    return kind == Reduction::mean ? element.is_float : compares() || !element.is_bool;
  }
};

constexpr NamedReduction reductions[] = {
    {"sum", Reduction::sum}, {"mean", Reduction::mean},     {"prod", Reduction::prod},    {"max", Reduction::max},
    {"min", Reduction::min}, {"argmax", Reduction::argmax}, {"argmin", Reduction::argmin}};

/// Long products of these neither vanish nor overflow: floats near 1 or -1, and odd integers.
Number factor_value(const Element& element, std::uint64_t random) {
  if (!element.is_float) return element.wrapped(random | 1);
  return (1 + any_value(element, random) / 64) * ((random & 1) != 0 ? 1 : -1);
}

/// What the entries of one result add up to.
struct Tally {
  Number value = 0;
  Number magnitude = 0;
  std::int64_t count = 0;
  std::int64_t position = -1;

  void add(const NamedReduction& how, const Element& element, Number next, std::int64_t at) {
    if (how.compares()) {
      const bool is_better = std::isnan(next) || (how.wants_largest() ? next > value : next < value);
      if (count == 0 || (is_better && !std::isnan(value))) {
        value = next;
        position = at;
      }
    } else if (how.kind == Reduction::prod) {
      value = count == 0 ? next : element.product(value, next);
      magnitude = std::fabs(value) * static_cast<Number>(count);
    } else {
      value = element.sum(value, next);
      magnitude += std::fabs(next);
    }
    ++count;
  }

  Number result(const NamedReduction& how, const Element& element) const {
    if (how.finds()) return static_cast<Number>(position);
    if (count > 0) return how.kind == Reduction::mean ? value / static_cast<Number>(count) : value;
    if (!how.compares()) return how.kind == Reduction::prod ? 1 : 0;
    if (element.is_float) return how.wants_largest() ? -infinity : infinity;
    return how.wants_largest() ? element.lowest : element.highest;
  }

  /// Floats are accumulated as doubles, and reach 16 bits by way of a `float`.
  Number error(const NamedReduction& how, const Element& element) const {
    if (how.compares() || !element.is_float || count == 0) return 0;
    return magnitude / static_cast<Number>(how.kind == Reduction::mean ? count : 1) * 0x1p-51L +
           (is_short_float(element.type) ? std::fabs(result(how, element)) * element.computed().epsilon : 0);
  }
};

/// The domain of the dense result, whose axes are those of `storage`, in that order. Only a may be a parent.
Domain result_domain(const Grid& kept, const char* storage, int& parent) {
  const Domain all = kept.domain();
  Domain result{};
  for (; *storage != 0; ++storage) {
    if (*storage == 'a') parent = result.rank;
    result.axes[result.rank] = all.axes[*storage - 'a'];
    result.axes[result.rank++].parents = &parent;
  }
  return result;
}

void check_reduction(Trial& trial, const NamedReduction& how, const Element& element, const Geometry& is,
                     bool has_nan) {
  const Values values = how.kind == Reduction::prod            ? factor_value
                        : how.finds() && is.grid.count() < 500 ? small_value
                                                               : any_value;
  const Array in = trial.input("in", element, is.grid, is.in, values);
  const Array out = trial.output("out", how.finds() ? element_of(type_of<std::int64_t>) : element, is.grid, is.out);
  if (has_nan) {
    for (const Point& point : {Point{{0, 1, 2}}, Point{{0, 1, 17}}, Point{{1, 0, is.grid.size(2) - 1}}})
      in.set(point, not_a_number);
  }
  const Axes gone = (axis_bit(is.grid.rank()) - 1) & ~axes_of(is.out);
  int parent = 0;
  const bool found_all = trial.run(
      Reduce{how.kind, is.grid.domain(), gone, result_domain(out.grid, is.out, parent), out.operand(), in.operand()});

  std::vector<Tally> storage(static_cast<std::size_t>(out.grid.count()));
  Tally* const tallies = storage.data();
  for (const Point& point : is.grid)
    tallies[out.byte_at(point) / out.element.size].add(how, element, in(point), point.at[__builtin_ctz(gone)]);
  bool has_empty = false;
  for (const Point& point : out.grid) {
    const Tally& tally = tallies[out.byte_at(point) / out.element.size];
    out.expect(point, tally.result(how, element), tally.error(how, element));
    has_empty = has_empty || tally.count == 0;
  }
  require(found_all != (how.finds() && has_empty), "a reduction fails just if it seeks a position among none");
  out.allow_rest();
}

std::vector<Geometry> reduction_geometries() {
  const Grid rows = Grid{3, 5, 19}.ragged('b', {5, 0, 2});
  const Grid columns = Grid{3, 2, 43}.ragged('c', {43, 1, 17});
  return {
      {{2, 3, 0}, "ab", "abc"},
      {{0, 3, 4}, "ab", "abc"},
      {{1, 1, 1}, "ab", "abc"},
      {{2, 3, 7}, "ab", "abc"},
      {{1, 5, 64}, "ab", "abc"},
      {{1, 2, 131}, "ab", "abc+"},
      {{1, 1, 1100}, "ab", "abc"},
      {{2, 9, 35}, "ac", "abc"},
      {{2, 5, 7}, "ab", "cab"},
      {{2, 5, 7}, "ab", "aBC*"},
      {{2, 5, 7}, "ac", "ac"},
      {{2, 5, 7}, "ca", "abc"},
      {{2, 5, 7}, "", "abc"},
      {{2, 5, 7}, "b", "abc+"},
      {rows, "ab", "abc"},
      {rows, "ac", "abc"},
      {rows, "c", "bac"},
      {columns, "ab", "abc"},
      {columns, "ac", "cba"},
      {columns, "bc", "abc"},
      {Grid{5, 29, 1}.ragged('b', {29, 3, 8, 9, 17}), "ac", "bac"},
  };
}

}  // namespace

void add_reductions(Table& table) {
  for (const Element& element : elements()) {
    for (const NamedReduction& how : reductions) {
      if (!how.takes(element)) continue;
      const auto add = [&](const Geometry& is, bool has_nan) {
        if (how.finds() && std::strlen(is.out) != 2) return;
        table.add("Reduce", element, how.name, is,
                  [&how, &element, is, has_nan](Trial& trial) { check_reduction(trial, how, element, is, has_nan); });
        if (has_nan) table.note("with NaN");
      };
      for (const Geometry& is : reduction_geometries()) add(is, false);
      if (element.is_float) {
        add({{2, 3, 530}, "ab", "abc"}, true);
        add({{2, 3, 37}, "ac", "abc"}, true);
      }
      if (!is_single(element)) continue;
      // The host takes such rows and columns in bands.
      add({{1, 300, 3}, "ac", "abc"}, false);
      add({{1, 260, 9}, "ac", "abc"}, false);
      add({{1, 3, 300}, "ac", "abc"}, false);
      // A GPU cuts the first into parts, and the host the second. The third is shared among the host's threads.
      add({{1, 1, 9001}, "ab", "abc"}, false);
      add({Grid{2, 2, 70000}.ragged('c', {4500, 3}), "ab", "abc"}, false);
      add({Grid{5, 20, 2000}.ragged('c', {40, 1, 9, 17, 33}), "ab", "abc"}, false);
    }
  }
}

}  // namespace suite

// The axes are a for the batch, b for the rows, c for the columns and d for the depth. What the result lacks is summed.
#include <cmath>

#include "../table.hpp"

namespace suite {
namespace {

void check_product(Trial& trial, const Element& element, const Geometry& is) {
  const Array left = trial.input("left", element, is.grid, is.in);
  const Array right = trial.input("right", element, is.grid, is.other);
  const Array out = trial.output("out", element, is.grid, is.out);
  const Axes summed = (axis_bit(is.grid.rank()) - 1) & ~axes_of(is.out);
  trial.run(Product{is.grid.domain(), axes_of(is.in), axes_of(is.other), summed, out.grid.count(), out.operand(),
                    left.operand(), right.operand()});

  std::vector<Number> storage(2 * static_cast<std::size_t>(out.grid.count()));
  Number* const sums = storage.data();
  Number* const magnitudes = sums + out.grid.count();
  for (const Point& point : is.grid) {
    const std::int64_t result = out.byte_at(point) / element.size;
    const Number term = element.product(left(point), right(point));
    sums[result] = element.sum(sums[result], term);
    magnitudes[result] += term < 0 ? -term : term;
  }
  const Number epsilon = element.computed().epsilon;
  for (const Point& point : out.grid) {
    const std::int64_t result = out.byte_at(point) / element.size;
    out.expect(point, sums[result], 3 * epsilon * magnitudes[result]);
  }
  out.allow_rest();
}

std::vector<Geometry> product_geometries() {
  const Grid rows = Grid{3, 9, 7, 5}.ragged('b', {9, 0, 4});
  const Grid depths = Grid{3, 3, 5, 11}.ragged('d', {11, 0, 4});
  const Grid scores = Grid{3, 8, 9, 4}.ragged('b', {8, 1, 3}).ragged('c', {2, 9, 0});
  return {
      {{1, 0, 3, 4}, "abc", "abd", "dc"},
      {{2, 3, 5, 0}, "abc", "abd", "adc"},
      {{1, 3, 5, 0}, "abc", "abd", "dc"},
      {{1, 1, 1, 1}, "abc", "abd", "dc"},
      {{1, 1, 1, 70}, "abc", "abd", "dc"},
      {{1, 2, 9, 37}, "abc", "abd", "cd"},
      {{1, 3, 32, 5}, "abc", "abd", "dc"},
      {{1, 13, 3, 9}, "abc", "abd", "dc"},
      {{1, 7, 17, 9}, "abc", "abd", "dc"},
      {{1, 7, 9, 5}, "acb", "adb", "cd"},
      {{2, 4, 9, 5}, "abc", "abd+", "Dc*"},
      {{7, 5, 6, 3}, "abc", "abd", "adc"},
      {{3, 4, 5, 6}, "bac", "bAd", "dca+"},
      {{3, 7, 5, 6}, "bc", "abd", "adc"},
      {rows, "abc", "abd", "dc"},
      {rows, "bc", "abd", "adc"},
      {depths, "abc", "abd", "adc"},
      {depths, "bc", "abd", "adc"},
      {scores, "abc", "abd", "acd"},
      // Batches of vectors, with a last vector that overlaps.
      {{9, 1, 1, 19}, "abc", "abd", "adc"},
      {{5, 1, 1, 16}, "abc", "Abd+", "adc"},
      // Small matrices share the lanes of a vector: transposed into them, or lying so.
      {{43, 1, 1, 3}, "abc", "abd", "adc"},
      {{9, 2, 3, 2}, "acb", "abd+", "Acd"},
      {{10, 2, 1, 11}, "bca", "bda", "dca"},
      // Short runs of them are joined.
      {Grid{5, 4, 1, 3}.ragged('b', {4, 0, 3, 1, 2}), "abc", "abd", "abdc"},
      {Grid{3, 2, 1, 17}.ragged('b', {2, 0, 1}), "abc", "abd", "abdc"},
      // Short rows share the lanes too, and short columns.
      {{1, 67, 3, 2}, "abc", "abd", "dc"},
      {{1, 2, 65, 3}, "abc", "abd", "cd"},
      {Grid{2, 70, 2, 2}.ragged('b', {70, 3}), "abc", "abd+", "dc"},
  };
}

}  // namespace

void add_products(Table& table) {
  for (const Element& element : elements()) {
    if (element.is_bool) continue;
    const auto add = [&](const Geometry& is) {
      table.add("Product", element, "dot", is, [&element, is](Trial& trial) { check_product(trial, element, is); });
    };
    for (const Geometry& is : product_geometries()) add(is);
    if (!element.is_float) continue;
    // Tiles of one and of several panels read the right matrix where it lies, and widen it.
    add({{1, 1, 88, 2}, "abc", "abd", "dc"});
    if (is_short_float(element.type)) continue;
    // Each height of a tile meets each width of a panel's end.
    for (const std::int64_t rows : {1, 2, 3, 4, 5, 6, 11}) {
      for (const std::int64_t columns : {21, 40, 70}) add({{1, rows, columns, rows <= 2 ? 14 : 3}, "abc", "abd", "dc"});
    }
    add({{1, 2, 144, 19}, "abc", "abd", "dc"});
    add({{1, 7, 5, 530}, "abc", "abd", "dc"});
    // The rows of the left matrix are two long runs.
    add({{2, 7, 5, 25}, "bc", "abd", "adc"});
    if (!is_single(element)) continue;
    // The host's threads share the first's strips and the second's matrices. The third is finished in doubles.
    add({{1, 100, 70, 160}, "abc", "abd", "dc"});
    add({Grid{7, 200, 30, 40}.ragged('b', {7, 0, 1, 3, 2, 9, 1}), "abc", "abd", "adc"});
    add({{1, 1, 1, 66000}, "abc", "abd", "dc"});
    // Wide matrices go in shallow blocks: in place but for the last columns, and packed.
    add({{1, 1, 131, 40}, "abc", "abd", "dc"});
    add({{1, 7, 131, 70}, "abc", "abd", "dc"});
    // The threads share the depth.
    add({{1, 1, 256, 257}, "abc", "abd", "dc"});
    // Several steps across the lanes, and down the depth.
    add({{700, 1, 1, 3}, "abc", "abd", "adc"});
    add({{1030, 1, 1, 11}, "bca", "bda", "dca"});
    add({{180, 3, 1, 2}, "abc", "abd", "badc"});
    add({{2, 1, 1, 4100}, "bca", "bda", "dca"});
    // On a GPU, so many different sizes are staged into a few classes.
    add({Grid{16, 16, 5, 3}.ragged('b', {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}), "abc", "abd", "adc"});
  }
}

}  // namespace suite

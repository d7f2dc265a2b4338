#include "../table.hpp"

namespace suite {
namespace {

void check_copy(Trial& trial, const Grid& grid, const Array& out, const Array& in, bool is_new = false) {
  trial.run(Copy{grid.domain(), out.operand(), in.operand(), is_new});
  for (const Point& point : grid) out.expect_copy(point, in, point);
  if (is_new) out.allow_rest();
}

void add_copy(Table& table, const Element& element, const Geometry& is, bool is_new = false) {
  table.add("Copy", element, is_new ? "new" : "apart", is, [&element, is, is_new](Trial& trial) {
    const Array in = trial.input("in", element, is.grid, is.in);
    check_copy(trial, is.grid, trial.output("out", element, is.grid, is.out), in, is_new);
  });
}

/// The result lies `shift` elements behind the input, in the same memory.
void add_overlapping_copy(Table& table, const Element& element, const Geometry& is, std::int64_t shift) {
  table.add("Copy", element, "shifted by " + std::to_string(shift), is, [&element, is, shift](Trial& trial) {
    const Array all = trial.input("memory", element, {is.grid.count() + 5}, "a");
    check_copy(trial, is.grid, Trial::alias("out", all, is.grid, is.out, shift > 0 ? shift : 0),
               Trial::alias("in", all, is.grid, is.in, shift > 0 ? 0 : -shift));
  });
}

/// The host streams a result of 8 MiB, padding included, so a batch of one short sequence gets there cheaply.
void add_streamed_copies(Table& table, const Element& element) {
  const std::int64_t count = (8 << 20) / element.size;
  const std::int64_t row = 1024 / element.size;
  const Grid matrix = Grid{1, count / 300 + 1, 300}.ragged('b', {37});
  const Grid whole_lines = Grid{1, count / 256, 256}.ragged('b', {33});
  add_copy(table, element, {matrix, "abc+", "acb"});
  add_copy(table, element, {whole_lines, "abc", "acb"});
  add_copy(table, element, {Grid{1, count / row, row + 1}.ragged('b', {5}), "abc+", "abc"});
}

}  // namespace

void add_copies(Table& table) {
  for (const Element& element : elements()) {
    for (const Geometry& is : elementwise_geometries()) add_copy(table, element, is);
    for (const Geometry& is : geometries_with_cheap_padding()) add_copy(table, element, is, true);
    for (const std::int64_t shift : {0, 1, -5}) {
      for (const char* in : {"abc", "acb", "aBC"}) add_overlapping_copy(table, element, {{2, 6, 7}, "abc", in}, shift);
    }
    if (!is_first_of_its_size(element)) continue;
    for (const std::int64_t columns : {1, 2, 3, 5, 11, 19, 63, 65, 130, 1030})
      add_copy(table, element, {{1, 3, columns}, "abc+", "abc"});
    // Channels go between planes and pixels.
    for (const std::int64_t channels : {2, 3, 4}) {
      add_copy(table, element, {{2, 261, channels}, "abc", "acb"});
      add_copy(table, element, {{2, channels, 261}, "abc", "acb"});
    }
    add_copy(table, element, {{1, 67, 70}, "abc", "acb+"});
    add_copy(table, element, {{1, 37, 32}, "abc", "acb"});
    add_copy(table, element, {{9, 3, 70}, "abc", "cba"});
    add_copy(table, element, {{1, 40, 24}, "aBc", "aCb"});
    // The lengths vary within a GPU's tile.
    add_copy(table, element, {Grid{8, 2, 70}.ragged('c', {70, 0, 1, 33, 64, 9, 69, 2}), "bca", "abc"});
    add_streamed_copies(table, element);
    if (!is_single(element)) continue;
    // Rows that are 1 KiB apart collide in the cache.
    add_copy(table, element, {{1, 66, 256}, "abc", "acb"});
    add_copy(table, element, {Grid{7, 300, 100}.ragged('b', {30, 0, 1, 9, 17, 2, 8}), "abc", "acb"});
  }
}

}  // namespace suite

// The ids take the place of a in the weights. The sums run over c, b is among the rows, and d and e are the columns.
#include "../table.hpp"

namespace suite {
namespace {

/// The storages of the geometry are those of the result, the input and the weights.
void check_grouped_product(Trial& trial, const Element& element, const Geometry& is, const char* id_storage,
                           std::int64_t experts, std::int64_t last_id) {
  const Array out = trial.output("out", element, is.grid, is.out);
  const Array left = trial.input("left", element, is.grid, is.in, small_value);
  const Array right = trial.input("right", element, is.grid.padded().resized(0, experts), is.other, small_value);
  const Array ids = trial.input("ids", element_of(type_of<std::int64_t>), is.grid, id_storage);
  Point last;
  // Some experts get more rows than others, and one gets none.
  for (const Point& point : ids.grid)
    ids.set(last = point, static_cast<Number>(bits_of(ids(point)) % 7 % static_cast<std::uint64_t>(experts - 1)));
  if (last_id != 0) ids.set(last, static_cast<Number>(last_id));

  GroupedProduct call{};
  call.domain = is.grid.domain();
  call.axis = 2;
  call.columns = axes_of(is.grid.rank() == 5 ? "de" : "d");
  call.limit = experts;
  call.out = out.operand();
  call.left = left.operand();
  call.right = right.operand();
  call.id_stride = std::exchange(call.right.strides[0], 0);
  call.ids = ids.operand();
  const BadId bad = trial.run(call);

  require(bad.found == (last_id != 0), "a bad id is reported just if there is one");
  if (bad.found) {
    require(bad.id == last_id && bad.limit == experts, "the report has the id and its limit");
    return out.allow_rest();
  }
  for (const Point& start : out.grid) {
    const auto id = static_cast<std::int64_t>(ids(start));
    Number sum = 0;
    for (const Point& point : is.grid.line(2, start)) sum += left(point) * right(point.with(0, id));
    out.expect(start, sum);
  }
}

}  // namespace

void add_grouped_products(Table& table) {
  for (const Element& element : elements()) {
    if (!element.is_float) continue;
    const auto add = [&](const Geometry& is, const char* ids, std::int64_t last_id = 0) {
      table.add("GroupedProduct", element, last_id == 0 ? "good ids" : "a bad id", is,
                [=, &element](Trial& trial) { check_grouped_product(trial, element, is, ids, 4, last_id); });
      table.note(std::string("ids ") + ids + ", the last " + std::to_string(last_id));
    };
    // A GPU has its own kernel for few rows, and gives many to cuBLAS.
    for (const std::int64_t rows : {2, 9}) {
      const Grid ragged = Grid{3, rows, 16, 24}.ragged('b', {rows, 0, rows});
      add({ragged, "abd", "abc", "acd"}, "ab");
      add({ragged, "abd", "abc", "adc"}, "ba");
      add({ragged, "abd", "abc+", "adc"}, "a");
      add({{2, rows, 5, 11}, "bad", "ac", "cAd+"}, "aB*");
      add({{2, rows, 7, 3}, "dab", "cba*", "dac"}, "ab");
      add({{2, rows, 6, 3, 2}, "abde", "abc", "adce"}, "ab");
      // Each position on b has its own experts.
      add({{2, rows, 8, 8}, "abd", "abc", "bacd"}, "ab");
      add({{2, rows, 0, 8}, "abd", "abc", "acd"}, "ab");
      add({{2, rows, 8, 0}, "abd", "abc", "acd"}, "ab");
      add({ragged, "abd", "abc", "acd"}, "ab", -1);
      add({ragged, "abd", "abc", "acd"}, "ab", 4);
    }
    add({{0, 2, 8, 8}, "abd", "abc", "acd"}, "ab");
    add({{1, 2, 264, 32}, "abd", "abc", "cad"}, "ab");
    add({{1, 1, 2064, 3}, "abd", "abc", "adc"}, "ab");
  }
}

}  // namespace suite

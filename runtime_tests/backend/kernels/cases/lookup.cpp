// Gathers and scatters. The ids take the place of b in a table, which has a few more rows than there are ids.
#include "../table.hpp"

namespace suite {
namespace {

enum class Direction : std::uint8_t { gather, scatter, add };
enum class Ids : std::uint8_t { good, trusted, limited, negative, at_limit, past_length };

constexpr const char* id_names[] = {"good ids",      "trusted ids",        "ragged table",
                                    "a negative id", "an id at the limit", "an id in the padding"};

/// The storages of a geometry are those of the direct operand, the table and the ids.
void check_lookup(Trial& trial, Direction direction, Ids kind, const Element& element, const Geometry& is) {
  const Element& whole = element_of(type_of<std::int64_t>);
  const std::int64_t rows = is.grid.size(1) + 2;
  const bool has_limits = kind == Ids::limited || kind == Ids::past_length;
  const Values values = direction == Direction::add && element.is_float ? small_value : any_value;
  const Array direct = direction == Direction::gather ? trial.output("direct", element, is.grid, is.out)
                                                      : trial.input("direct", element, is.grid, is.out, values);
  const Array table = trial.input("table", element, is.grid.resized(1, rows), is.in, values);
  const Array ids = trial.input("ids", whole, is.grid, is.other, small_value);
  const Array limits = trial.input("limits", whole, is.grid, "a");
  for (const Point& point : limits.grid)
    limits.set(point, static_cast<Number>(rows - (has_limits ? 1 + point.at[0] % 2 : 0)));

  Point last;
  for (const Point& point : ids.grid) {
    const auto limit = static_cast<std::int64_t>(limits(point));
    // Which of two writes to one element wins is open, so only the other directions repeat their ids.
    const std::int64_t step = direction == Direction::scatter ? point.at[1] + point.at[2]
                                                              : point.at[1] + 3 + static_cast<std::int64_t>(ids(point));
    ids.set(last = point, static_cast<Number>(limit - 1 - step % limit));
  }
  const bool has_bad_id = kind >= Ids::negative;
  if (has_bad_id) ids.set(last, kind == Ids::negative ? -1 : limits(last));

  Lookup call{};
  call.domain = is.grid.domain();
  call.limit = kind == Ids::trusted ? no_limit : rows;
  call.direct = direct.operand();
  call.indexed = table.operand();
  call.id_stride = std::exchange(call.indexed.strides[1], 0);
  call.ids = ids.operand();
  if (has_limits) call.limits = limits.operand();
  const BadId bad =
      direction == Direction::gather ? trial.run(Gather{call}) : trial.run(Scatter{call, direction == Direction::add});

  require(bad.found == has_bad_id, "a bad id is reported just if there is one");
  if (has_bad_id) {
    require(bad.id == ids(last) && bad.limit == limits(last), "the report has the id and its limit");
    return (direction == Direction::gather ? direct : table).allow_rest();
  }
  const auto row_of = [&](const Point& point) { return point.with(1, static_cast<std::int64_t>(ids(point))); };
  if (direction == Direction::add) {
    std::vector<Number> added(table.memory.size);
    for (const Point& point : is.grid) {
      Number& sum = added[table.byte_at(row_of(point))];
      sum = element.sum(sum, direct(point));
    }
    for (const Point& point : table.grid) table.expect(point, element.sum(table(point), added[table.byte_at(point)]));
    return;
  }
  for (const Point& point : is.grid) {
    if (direction == Direction::gather)
      direct.expect_copy(point, table, row_of(point));
    else
      table.expect_copy(row_of(point), direct, point);
  }
}

void add_lookup(Table& table, Direction direction, Ids kind, const Element& element, const Geometry& is) {
  table.add(direction == Direction::gather ? "Gather" : "Scatter", element,
            (direction == Direction::add ? "adding, " : "") + std::string(id_names[static_cast<int>(kind)]), is,
            [=, &element](Trial& trial) { check_lookup(trial, direction, kind, element, is); });
}

}  // namespace

void add_lookups(Table& table) {
  const Grid rows = Grid{3, 5, 19}.ragged('b', {5, 0, 2});
  const Grid columns = Grid{3, 2, 21}.ragged('c', {21, 0, 17});
  const Geometry geometries[] = {{{2, 0, 3}, "abc", "abc", "ab"},  {{1, 1, 1}, "abc", "abc", "ab"},
                                 {{2, 3, 32}, "abc", "abc", "b"},  {{2, 5, 7}, "abc+", "aBc*", "ab+"},
                                 {{2, 37, 1}, "abc", "abc", "ab"}, {{2, 5, 7}, "cab", "acb", "aBc"},
                                 {rows, "abc", "abc", "ab"},       {columns, "abc", "abc+", "abc"}};
  for (const Element& element : elements()) {
    for (const Direction direction : {Direction::gather, Direction::scatter, Direction::add}) {
      if (direction == Direction::add && element.size < 4) continue;
      for (const Geometry& is : geometries) add_lookup(table, direction, Ids::good, element, is);
      // All sequences share this table.
      if (direction != Direction::scatter) add_lookup(table, direction, Ids::good, element, {rows, "abc", "bc", "ab"});
      for (const Ids kind : {Ids::trusted, Ids::limited, Ids::negative, Ids::at_limit, Ids::past_length}) {
        for (const char* ids : {"ab", "abc"}) add_lookup(table, direction, kind, element, {rows, "abc", "abc", ids});
      }
      if (!is_single(element)) continue;
      // On the host, these short rows share their ids, and the rows after them are strided.
      if (direction == Direction::gather)
        add_lookup(table, direction, Ids::good, element, {{130, 3, 1}, "abc", "abc+", "b"});
      add_lookup(table, direction, Ids::good, element, {{2, 5, 7}, "abc", "acb", "ab"});
      // Each id takes a whole plane, which is transposed.
      add_lookup(table, direction, Ids::good, element, {{1, 2, 9, 10}, "abcd", "abdc", "ab"});
      const Grid large = Grid{5, 10, 4000}.ragged('c', {40, 0, 9, 17, 33});
      add_lookup(table, direction, Ids::good, element, {large, "abc", "abc", "ab"});
      if (direction == Direction::gather)
        add_lookup(table, direction, Ids::at_limit, element, {large, "abc", "abc", "ab"});
    }
  }
}

}  // namespace suite

// What people do with shapes in TensorFlow programs, written with names.
#include "support/reference.hpp"

TEST_SUITE_BEGIN("idiom");

namespace {

struct Height : Static<2> {};
struct Width : Static<3> {};

template <class Table, class Ids>
void check_gather_and_gradient(const Table& table_shape, const Ids& ids_shape) {
  const auto parameters = sample(table_shape, 1);
  const auto ids = cast<Index<Vocab>>(cast<int>(random_uniform(ids_shape, 2, 0, 4)));
  const auto found = gather(parameters, ids);
  const auto gradient = sample(found.shape(), 3);
  const reference::Table id_at = table(ids);
  const reference::Table parameter_at = table(parameters);
  reference::Table expected;
  reference::Table expected_gradient;
  for (const auto& [position, value] : table(gradient)) {
    reference::Position source = position;
    reference::Position of_id;
    for (const char* axis : {"Row", "Column"}) of_id.insert(source.extract(axis));
    source["Vocab"] = static_cast<std::int64_t>(id_at.at(of_id));
    expected[position] = parameter_at.at(source);
    expected_gradient[source] += value;
  }
  CHECK(table(found) == expected);
  CHECK(mismatch(scatter_add(table_shape, ids, gradient), expected_gradient) == "");
}

/// One function for every order of the axes.
template <class Images>
auto enlarged(const Images& images) {
  return resize_by<Width, 2>(resize_by<Height, 3>(images, Nearest{}), Nearest{});
}

/// Appends each pixel's row and column to its features, both one-hot.
template <class Images>
auto with_coordinates(const Images& images) {
  const auto pixels = copy_template_excluding_axis<Channel>(images);
  const auto row = one_hot(cast<Index<Prime<Height>>>(iota<Height>(pixels)));
  const auto column = one_hot(cast<Index<Prime<Width>>>(iota<Width>(pixels)));
  return concat<Channel, Prime<Height>, Prime<Width>>(images, row, column);
}

}  // namespace

TEST_CASE("gather at higher rank, with empty shapes, and its gradient") {
  for (const int channels : {0, 3}) {
    const Shape<Vocab, Channel, Heads> shape{Size<Vocab>{4}, Size<Channel>{channels}};
    check_gather_and_gradient(shape, Shape<>{});
    check_gather_and_gradient(shape, rows(0));
    check_gather_and_gradient(shape, grid(3, 0));
    check_gather_and_gradient(shape, grid(3, 5));
  }
}

TEST_CASE("one function resizes images in either channel order") {
  const auto last = from_values(Shape<Height, Width, Channel>{Size<Channel>{1}}, {1, 2, 3, 4, 5, 6});
  const Data<Channel, Affine<Height, 3, 0>, Affine<Width, 2, 0>> first = enlarged(copy_move_axis<Channel, 0>(last));
  CHECK(table(first) == table(enlarged(last)));
  CHECK(to_vector(select(first, Index<Affine<Height, 3, 0>>{3})) == Floats{4, 4, 5, 5, 6, 6});
}

TEST_CASE("coordinate encoding") {
  const auto encoded =
      with_coordinates(full(Shape<Batch, Height, Width, Channel>{Size<Batch>{2}, Size<Channel>{1}}, 7));
  CHECK(to_vector(select(select(select(encoded, Index<Batch>{1}), Index<Height>{1}), Index<Width>{0})) ==
        Floats{7, 0, 1, 1, 0, 0});
}

TEST_CASE("a list is stacked, read and concatenated, and the gradients of the three add up") {
  const std::vector<Data<Row>> list{line({-1, 1}), line({-10, 10})};
  CHECK(to_vector(stack<Column>(list)) == Floats{-1, 1, -10, 10});
  CHECK(to_vector(concat<Row>(list)) == Floats{-1, 1, -10, 10});
  const auto of_stack = unstack<Column>(from_values(Shape<Column, Row>{grid(2, 2)}, {2, 3, 4, 5}));
  const auto of_concat = split_into<Row>(line({20, 30, 40, 50}), 2);
  CHECK(to_vector(of_stack[0] + line({-0.5, 1.5}) + of_concat[0]) == Floats{21.5, 34.5});
  CHECK(to_vector(of_stack[1] + of_concat[1]) == Floats{44, 55});
}

TEST_CASE("too many values for a shape, and an inferred size") {
  CHECK(message_of<ShapeError>([] {
          from_values(rows(5), {1, 2, 3, 4, 5, 6, 7});
        }) == "from_values: the shape [Row=5] needs 5 values, padding included, but got 7");
  CHECK(size<Batch>(split<Row, Batch, Feature<13>>(zeros(rows(39)))) == 3);
  CHECK_THROWS_AS((split<Row, Batch, Feature<13>>(zeros(rows(40)))), ShapeError);
}

TEST_SUITE_END();

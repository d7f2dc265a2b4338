#include "support/reference.hpp"

TEST_SUITE_BEGIN("pad");

TEST_CASE("each sequence is padded at its own ends") {
  const auto x = three_and_two();
  const Data<Batch, Affine<Time, 1, 2>> constant = pad<Time, 1, 1>(x, 9);
  CHECK(to_vector(constant) == Floats{9, 1, 2, 3, 9, 9, 4, 5, 9, 0});
  CHECK(table(crop<Affine<Time, 1, 2>, 1, 1>(constant)) == table(x));
  CHECK(to_vector(crop<Time, 1, 1>(x)) == Floats{2, 0});
  CHECK(to_vector(pad<Time>(x, 3, 1, PadMode::reflect)) == Floats{2, 3, 2, 1, 2, 3, 2, 5, 4, 5, 4, 5, 4, 0});
  CHECK(to_vector(pad<Time>(x, 1, 2, PadMode::circular)) == Floats{3, 1, 2, 3, 1, 2, 5, 4, 5, 4, 5, 0});
  CHECK(to_vector(pad<Time>(x, 1, 1, PadMode::edge)) == Floats{1, 1, 2, 3, 3, 4, 4, 5, 5, 0});
  CHECK(to_vector(pad<Row>(line({}), 1, 1)) == Floats{0, 0});
  CHECK_THROWS_AS(pad<Row>(line({}), 1, 0, PadMode::edge), ShapeError);
  CHECK(message_of<ShapeError>([&] { pad<Time>(x, -1, 0); }) == "pad: the amount for Time is negative: -1");
  CHECK_THROWS_AS(pad<Time>(x, INT64_MAX, 0), ShapeError);
}

TEST_CASE("reversing, tiling and strided slices work within each length, and move a parent's lengths") {
  const auto x = three_and_two();
  CHECK(to_vector(reverse<Time>(x)) == Floats{3, 2, 1, 5, 4, 0});
  CHECK(to_vector(reverse<Batch>(x)) == Floats{4, 5, 0, 1, 2, 3});
  CHECK(to_vector(tile<Time, 2>(x)) == Floats{1, 2, 3, 1, 2, 3, 4, 5, 4, 5, 0, 0});
  CHECK(lengths<Time>(tile<Batch>(x, 2)) == Ints{3, 2, 3, 2});
  CHECK(to_vector(slice<Time>(x, 0, 3, 2)) == Floats{1, 3, 4, 0});
  CHECK(lengths<Time>(slice<Batch>(tile<Batch>(x, 2), 1, 4, 2)) == Ints{2, 2});
  CHECK(to_vector(slice<Hidden, 1, 6, 3>(from_values(Shape<Hidden>{}, {0, 1, 2, 3, 4, 5}))) == Floats{1, 4});
  CHECK(size<Time>(tile<Time>(x, 0)) + size<Row>(reverse<Row>(line({}))) + size<Row>(tile<Row>(line({}), 3)) == 0);
  CHECK_THROWS_AS(slice<Time>(x, 0, 3, 0), ShapeError);
}

TEST_SUITE_END();

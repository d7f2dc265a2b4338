#include "support/reference.hpp"

TEST_SUITE_BEGIN("extend");

namespace {

Data<Batch, Time> three_and_two() { return from_values(batch_of({3, 2}), {1, 2, 3, 4, 5, junk}); }

}  // namespace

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

TEST_CASE("each sequence is resized by itself") {
  const auto x = three_and_two();
  CHECK(to_vector(resize_by<Time, 2>(x, Nearest{})) == Floats{1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 0, 0});
  CHECK(to_vector(resize_by<Time>(x, Bilinear{}, 2)) == Floats{1, 1.25, 1.75, 2.25, 2.75, 3, 4, 4.25, 4.75, 5, 0, 0});
  CHECK(to_vector(resize_as<Time, Depth>(x, Bilinear{Grid::align_corners})) == Floats{1, 2, 3, 4, 4.5, 5});
  CHECK(to_vector(resize(line({inf, 1}), Bilinear{}, Size<Row>{2})) == Floats{inf, 1});
  CHECK(to_vector(resize(line({}), Bilinear{}, Size<Row>{0})).empty());
  CHECK_THROWS_AS(resize(line({}), Nearest{}, Size<Row>{1}), ShapeError);
  CHECK_THROWS_AS(resize(x, Nearest{}, Size<Time>{-1}), ShapeError);
  CHECK_THROWS_AS(resize_by<Time>(x, Nearest{}, junk), ShapeError);
}

TEST_CASE("diagonals and bands") {
  const auto x = from_values(batch_of({2, 1}), {1, 2, 3, junk});
  const Data<Batch, Time, Key> square = diag<Time>(x);
  CHECK(to_vector(square) == Floats{1, 0, 0, 2, 3, 0, 0, 0});
  CHECK(table(diag_part<Time>(square)) == table(x));
  CHECK(item(diag(full(Shape<>{}, 4))) == 4);
  CHECK(to_vector(band_part<Row, Column>(ones(grid(3, 3)), -1, 0)) == Floats{1, 0, 0, 1, 1, 0, 0, 1, 1});
  CHECK(to_vector(lower_triangle_mask<Column, Row>(grid(2, 2))) == std::vector<bool>{true, true, false, true});
  CHECK(to_vector(where(upper_triangle_mask<Time, Key>(square, 1), 7, square)) == Floats{1, 7, 0, 2, 3, 0, 0, 0});
  CHECK(to_vector(band_mask<Row, Column>(grid(0, 0), 0, 0)).empty());
  CHECK_THROWS_AS((diag_part<Row, Column>(ones(grid(2, 3)))), ShapeError);
}

TEST_CASE("running sums skip the padding, also along a parent") {
  const auto x = from_values(batch_of({2, 1, 2}), {1, 2, 3, junk, 4, 5});
  CHECK(to_vector(cumsum<Time>(x)) == Floats{1, 3, 3, 0, 4, 9});
  CHECK(to_vector(cumsum<Time>(x, Running::reversed_exclusive)) == Floats{2, 0, 0, 0, 5, 0});
  CHECK(to_vector(cumsum<Batch>(x)) == Floats{1, 2, 4, 0, 8, 7});
  CHECK(to_vector(cumsum<Row>(line({}))).empty());
  CHECK(to_vector(cumsum<Row>(full(grid(2, 300), 0.5))).back() == 1);
  CHECK(to_vector(cumsum<Row>(full(rows(100000), 0.1F))).back() == 10000);
}

TEST_CASE("the largest entries come first, NaN before all, and equal ones in order") {
  const auto [values, positions] = top_k<Row>(line({1, inf, -0.0F, 0, junk, 1}), 5);
  CHECK(to_vector(cast<std::int64_t>(positions)) == Ints{4, 1, 0, 5, 2});
  CHECK(to_vector(values)[1] == inf);
  const auto x = three_and_two();
  CHECK(to_vector(top_k<Time>(x, 9).values) == Floats{3, 2, 1, 5, 4, 0});
  CHECK(to_vector(bottom_k<Time, Heads>(-x).values) == Floats{-3, -2, -5, -4});
  CHECK(to_vector(top_k<Row>(line({}), 0).values).empty());
  CHECK_THROWS_AS((top_k<Time, Depth>(x)), ShapeError);
  CHECK(message_of<ShapeError>([] { top_k<Row>(line({1}), 2); }) == "top_k: cannot take 2 entries of Row of size 1");
  CHECK_THROWS_AS(top_k<Row>(line({1}), -1), ShapeError);
}

TEST_CASE("quantising rounds to even and saturates; numerics are checked outside the padding") {
  CHECK(to_vector(quantize(line({1, 3, -1000, 1000, junk}), 2, 128)) == std::vector<std::uint8_t>{128, 130, 0, 255, 0});
  CHECK(item(dequantize(full<int>(Shape<>{}, 7), 0.5, 1)) == 3);
  CHECK_THROWS_AS(quantize(line({}), 1, 256), Error);
  CHECK(table(check_numerics(three_and_two())) == table(three_and_two()));
  CHECK(message_of<Error>([] {
          check_numerics(line({junk, inf, -inf, 1}), "logits");
        }) == "check_numerics: logits [Row=4] holds 1 NaN and 2 infinite entries");
}

TEST_SUITE_END();

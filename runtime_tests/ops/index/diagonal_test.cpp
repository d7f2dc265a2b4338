#include "support/reference.hpp"

TEST_SUITE_BEGIN("diagonal");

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

TEST_SUITE_END();

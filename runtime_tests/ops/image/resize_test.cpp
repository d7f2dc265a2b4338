#include "support/reference.hpp"

TEST_SUITE_BEGIN("resize");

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

TEST_SUITE_END();

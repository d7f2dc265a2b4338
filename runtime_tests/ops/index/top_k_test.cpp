#include "support/reference.hpp"

TEST_SUITE_BEGIN("top_k");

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

TEST_SUITE_END();

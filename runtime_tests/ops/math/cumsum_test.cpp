#include "support/reference.hpp"

TEST_SUITE_BEGIN("cumsum");

TEST_CASE("running sums skip the padding, also along a parent") {
  const auto x = from_values(batch_of({2, 1, 2}), {1, 2, 3, junk, 4, 5});
  CHECK(to_vector(cumsum<Time>(x)) == Floats{1, 3, 3, 0, 4, 9});
  CHECK(to_vector(cumsum<Time>(x, Running::reversed_exclusive)) == Floats{2, 0, 0, 0, 5, 0});
  CHECK(to_vector(cumsum<Batch>(x)) == Floats{1, 2, 4, 0, 8, 7});
  CHECK(to_vector(cumsum<Row>(line({}))).empty());
  CHECK(to_vector(cumsum<Row>(full(grid(2, 300), 0.5))).back() == 1);
  CHECK(to_vector(cumsum<Row>(full(rows(100000), 0.1F))).back() == 10000);
}

TEST_SUITE_END();

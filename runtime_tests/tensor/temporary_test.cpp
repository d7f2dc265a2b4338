#include "support/reference.hpp"

TEST_SUITE_BEGIN("temporaries");

TEST_CASE("assigning to a temporary view writes through it") {
  auto x = zeros(grid(3, 2));
  const auto y = from_values(grid(3, 2), {1, 2, 3, 4, 5, 6});
  select(x, Index<Row>{0}) = select(y, Index<Row>{2});
  select(x, Index<Row>{1}) = 7;
  CHECK(to_vector(x) == Floats{5, 6, 7, 7, 0, 0});
  select(x, Index<Row>{2}) = select(x, Index<Row>{0});
  CHECK(to_vector(x) == Floats{5, 6, 7, 7, 5, 6});
  select(x, Index<Column>{0}) = line({-1, -2, -3});
  CHECK(to_vector(x) == Floats{-1, 6, -2, 7, -3, 6});
  transpose<Column, Row>(x) = lazy(y) * 2;
  CHECK(to_vector(x) == Floats{2, 4, 6, 8, 10, 12});
  slice<Row>(x, 1, 3) = slice<Row>(x, 0, 2);
  CHECK(to_vector(x) == Floats{2, 4, 2, 4, 6, 8});
  CHECK_THROWS_WITH_AS(slice<Row>(x, 0, 2) = y, "operator=: the sizes of Row differ: 2 and 3", ShapeError);
  CHECK(to_vector(x) == Floats{2, 4, 2, 4, 6, 8});

  Floats own{0, 0};
  wrap(own.data(), rows(2)) = line({8, 9});
  CHECK(own == Floats{8, 9});
}

TEST_CASE("a write to a temporary view leaves the padding alone") {
  auto x = from_values(batch_of({2, 1}), {1, 2, 3, 99});
  slice<Time>(x, 1, 2) = 0;
  CHECK(Floats(x.data(), x.data() + 4) == Floats{1, 0, 3, 99});
}

TEST_CASE("a write to a view of a temporary copy throws, unless something can read it") {
  const auto x = from_values(grid(2, 2), {1, 2, 3, 4});
  CHECK_THROWS_WITH_AS(select(-x, Index<Row>{0}) = 0,
                       "operator=: the target is a view of a temporary copy, so the write would be lost; keep the copy "
                       "in a variable",
                       Error);
  CHECK_THROWS_AS(assign(select(transpose<Column, Row>(-x), Index<Row>{0}), 0), Error);

  auto kept = transpose<Column, Row>(-x);
  select(kept, Index<Row>{0}) = 0;
  const auto again = [&] { return kept; };
  select(again(), Index<Column>{0}) = 5;
  CHECK(to_vector(kept) == Floats{5, 5, 0, -4});
}

TEST_CASE("a temporary that is updated is given back") {
  const auto x = line({1, 2});
  const auto y = ((-x += 10) *= x) -= 1;
  static_assert(std::is_same_v<decltype(y), const Data<Row>>);
  CHECK(to_vector(y) == Floats{8, 15});
  CHECK(to_vector(slice<Row>(-x, 1, 2) /= 4) == Floats{-0.5});
  static_assert(std::is_same_v<decltype((-x)(Index<Row>{0})), const float&>);
  static_assert(std::is_same_v<decltype((-x).at(Index<Row>{0})), const float&>);
}

TEST_SUITE_END();

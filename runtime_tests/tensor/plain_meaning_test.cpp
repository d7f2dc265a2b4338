// Spellings from other libraries that have one meaning here.
#include <sstream>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("plain meanings");

TEST_CASE("a tensor that is made of sizes holds zeros") {
  const Data<Batch, Time> same(batch_of({2, 1}));
  CHECK(to_string(same.shape()) == "[Batch=2, Time=2{2,1}]");
  CHECK(to_vector(same) == Floats{0, 0, 0, 0});
  const Tensor<int, Host, Depth, Batch, Row> parts(Size<Row>{1}, same.shape());
  CHECK(to_string(parts.shape()) == "[Depth:3, Batch=2, Row=1]");
  CHECK(to_vector(parts) == std::vector<int>(6, 0));
  CHECK_THROWS_AS(Data<Row>(Size<Row>{-1}), ShapeError);
}

TEST_CASE("a list fills a tensor with static axes") {
  Data<Heads, Depth> x = {1, 2.5, 3, 4, 5, 6};
  CHECK(to_vector(x) == Floats{1, 2.5, 3, 4, 5, 6});
  select<Heads>(x, 1) = {7, 8, 9};
  CHECK(to_vector(x) == Floats{1, 2.5, 3, 7, 8, 9});
  CHECK_THROWS_AS((Data<Heads, Depth>{2, 3}), ShapeError);
  CHECK(std::vector<Data<Depth>>{2}.size() == 2);
}

TEST_CASE("select takes its axis as a template argument") {
  const auto x = three_and_two();
  CHECK(to_vector(select<Batch>(x, 1)) == Floats{4, 5});
  CHECK(to_vector(select<Time>(x, Index<Time>{1})) == Floats{2, 5});
  CHECK(to_vector(select<Time>(x, 2U, -1)) == Floats{3, -1});
  CHECK_THROWS_AS(select<Time>(x, 2), IndexError);
  CHECK_THROWS_AS(select<Batch>(x, -1), IndexError);
}

TEST_CASE("a tensor without axes is a condition, and casts to a number") {
  const auto x = line({1, 2.5});
  CHECK((all<Row>(x > 0) ? 1 : 0) == 1);
  CHECK((all<Row>(x > 1) ? 1 : 0) == 0);
  CHECK(static_cast<double>(sum<Row>(x)) == 3.5);
  CHECK(static_cast<float>(select<Row>(cast<Half>(x), 1)) == 2.5F);
  CHECK(static_cast<int>(argmax<Row>(x)) == 1);
}

TEST_CASE("concat takes a braced list") { CHECK(to_vector(concat<Row>({line({1, 2}), line({3})})) == Floats{1, 2, 3}); }

TEST_CASE("an expression prints as its result") {
  std::ostringstream text;
  text << lazy(line({1, 2})) * 2 + 1;
  CHECK(text.str() == "float[Row=2]\n[3, 5]");
}

TEST_SUITE_END();

// The compositions that docs/porting.md gives for DyNet's expressions.
#include "support/reference.hpp"

TEST_SUITE_BEGIN("dynet");

TEST_CASE("k-max pooling keeps each sequence's largest entries in their order") {
  const auto x = from_values(batch_of({4, 3}), {5, 1, 9, 7, 2, 8, 3, junk});
  const auto kept = bottom_k<Target>(top_k<Time, Target>(x, 2).indices, 2).values;
  CHECK(to_vector(gather(x, kept)) == Floats{9, 7, 8, 3});
}

TEST_CASE("folding rows and n-grams are sums over a part and over a window") {
  const auto x = line<float>({1, 2, 3, 4, 5, 6});
  CHECK(to_vector(sum<Heads>(split<Row, Column, Heads>(x))) == Floats{3, 7, 11});
  CHECK(to_vector(sum<Depth>(windowed_nd<Sliding<Row, Depth>>(x))) == Floats{6, 9, 12, 15});
}

TEST_CASE("affine transforms and distances") {
  const auto x = line<float>({1, -2});
  const auto y = line<float>({4, 2});
  const auto w = from_values(grid(2, 2), {1, 2, 3, 4});
  CHECK(to_vector(rename<Row, Column>(y) + dot<Row>(w, x)) == Floats{-1, -4});
  CHECK(item(sum<Row>((x - y) * (x - y))) == 25);
  CHECK(item(sum<Row>(abs(x - y))) == 7);
  CHECK(item(sum<Row>(huber_loss(x, y, 2, per_entry))) == 10);
  CHECK(item(dot<Row, Column>(w, w)) == 30);
  CHECK(to_vector(relu(1 - x + y)) == Floats{4, 5});
}

TEST_CASE("lgamma, and the Poisson loss that needs it") {
  const Floats logs = to_vector(lgamma(line<float>({1, 5, -0.5, 0})));
  CHECK(logs[0] == 0);
  CHECK(logs[1] == doctest::Approx(3.1780538));
  CHECK(logs[2] == doctest::Approx(1.2655121));
  CHECK(logs[3] == inf);
  const auto x = full(Shape<>{}, 0);
  const auto count = full(Shape<>{}, 2);
  CHECK(item(exp(x) - count * x + lgamma(count + 1)) == doctest::Approx(1.6931472));
}

TEST_SUITE_END();

#include <axial/custom.hpp>
#include <axial/graph.hpp>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("custom");

namespace require_test {

template <class X>
Reduced<X, Time> pooled(const X& x) {
  return mean<Time>(require_axes<Time>(x));
}

TEST_CASE("a check of axes gives its argument back") {
  auto x = three_and_two();
  CHECK(&require_axes<Time>(x) == &x);
  CHECK(&require_exactly<Time, Batch>(x.shape()) == &x.shape());
  CHECK(to_vector(pooled(x)) == Floats{2, 4.5});
  CHECK(to_vector(eval(require_exactly<Batch, Time>(lazy(x) + 1))) == Floats{2, 3, 4, 5, 6, 0});
  const float* const elements = x.data();
  const auto& kept = require_axes<Batch>(std::move(x));
  CHECK(kept.data() == elements);
}

TEST_CASE("in a Sketch, a check of axes that fails is one red node") {
  const Graph graph;
  const auto x = placeholder<float, Sketch>("x", grid(2, 3));
  relu(pooled(x));
  require_exactly<Row>(x);
  const std::vector<std::string> errors = graph.errors();
  REQUIRE(errors.size() == 2);
  CHECK(errors[0].find("require_axes: MissingAxis<Time, Shape<Row, Column>>: axial: the argument lacks") == 0);
  CHECK(errors[1].find("require_exactly: ExtraAxis<Column, Shape<Row, Column>>: axial: the argument has") == 0);
}

}  // namespace require_test

TEST_SUITE_END();

#include <axial/graph.hpp>
#include <sstream>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("expression");

TEST_CASE("an expression is described as its result is, without running") {
  const auto x = cast<int>(three_and_two());
  CHECK(get_description(lazy(x) / 0 > 1) == "bool[Batch=2, Time=3{3,2}]");
}

TEST_CASE("printing a traced expression records nothing") {
  const Graph graph;
  const auto x = placeholder("x", rows(2));
  std::ostringstream text;
  text << lazy(x) * 2;
  CHECK(text.str() == "float[Row=2]");
  CHECK(graph.totals().operations == 0);
}

TEST_SUITE_END();

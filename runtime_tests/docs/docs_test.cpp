// The code that the docs quote, but for that of the examples. docs_test.py finds it here.
#include <doctest/doctest.h>

#include <axial/graph.hpp>

namespace docs {

using namespace axial;

struct Hidden : Static<256>, FeatureRole {};

static_assert(is_error_v<rules::Reduce<Shape<Batch, Time>, Beam>>);
static_assert(std::is_same_v<rules::Reduce<Shape<Batch, Time>, Time>, Shape<Batch>>);

TEST_CASE("the docs' shapes and loops") {
  Shape<Batch, Time> two{Size<Batch>{2}, Lengths<Time>{5, 3}};                   // padded to 5
  Shape<Batch, Time> roomy{Size<Batch>{2}, Size<Time>{8}, Lengths<Time>{5, 3}};  // padded to 8
  Shape<Batch, Time> even{Size<Batch>{2}, Size<Time>{8}};                        // both sequences are full
  Shape<Time, Batch, Hidden> wider{two};
  std::string text = to_string(wider);  // [Time=5{5,3}, Batch=2, Hidden:256]
  CHECK(text + to_string(roomy) + to_string(even) ==
        "[Time=5{5,3}, Batch=2, Hidden:256][Batch=2, Time=8{5,3}][Batch=2, Time=8]");

  auto x = ones(two);
  for (auto b : indices<Batch>(x))
    for (auto t : indices<Time>(x, b)) x(t, b) *= 2;  // x.at(t, b) also checks bounds and lengths
  CHECK(item(sum<AllAxes>(x)) == 16);
}

TEST_CASE("the docs' graph") {
  Graph graph;
  const auto x = placeholder("x", Shape<Batch, Time, Feature<512>>{Size<Batch>{2}, Lengths<Time>{5, 3}});
  const auto w = parameter("w", Shape<Feature<512>, Hidden>{});
  {
    const NameScope scope("encoder");
    named("pooled", mean<Time>(relu(dot<Feature<512>>(x, w))));
  }
  const std::string picture = graph.dot();  // for: dot -Tsvg
  const std::string costs = graph.table();

  CHECK(picture.find("pooled = <b>mean&lt;Time&gt;</b>") != std::string::npos);
  CHECK(costs.find(" 131,072  2,097,152 ") != std::string::npos);
}

}  // namespace docs

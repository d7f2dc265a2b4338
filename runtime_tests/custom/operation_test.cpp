#include <axial/custom.hpp>
#include <axial/graph.hpp>

#include "own_operation/viterbi.hpp"
#include "support/reference.hpp"

TEST_SUITE_BEGIN("custom");

namespace operation_test {

TEST_CASE("allocate takes sizes and lengths by name, and checks those that the result lacks too") {
  const auto x = three_and_two();
  const Tensor<int, Host, Time, Row, Batch, Depth> out =
      custom::allocate<Shape<Time, Row, Batch, Depth>, int>("mine", rows(4), x);
  CHECK(to_string(out.shape()) == "[Time=3{3,2}, Row=4, Batch=2, Depth:3]");
  CHECK(message_of<ShapeError>([&] {
          custom::allocate<Shape<Batch>>("mine", x, batch_of({3, 1}));
        }) == "mine: the lengths of Time differ: 2 and 1 for sequence 1");
}

TEST_CASE("OneNode joins the steps of an operation") {
  const Graph graph;
  const auto x = placeholder("x", batch_of({3, 2}));
  const auto spread = [&] {
    const custom::OneNode<decltype(x)> node("spread");
    return max<Time>(x) - min<Time>(x);
  };
  CHECK(size<Batch>(spread()) == 2);
  CHECK(graph.totals().operations == 1);
  CHECK(graph.table().find("spread") != std::string::npos);
}

TEST_CASE("an operation of one's own is one node that reads its operands") {
  const Graph graph;
  const auto scores = placeholder("scores", Shape<Time, Batch, Depth>{batch_of({3, 2})});
  const auto tags = tagging::viterbi<Depth>(scores, parameter("moves", Shape<Prime<Depth>, Depth>{}));
  CHECK(to_string(tags.shape()) == "[Time=3{3,2}, Batch=2]");
  CHECK(graph.totals().operations == 1);
  CHECK(graph.totals().parameters == 9);
  // 15 valid scores and 9 transitions of 4 bytes, and 5 ids of 8.
  CHECK(graph.totals().bytes == 136);
  CHECK(graph.dot({"", false}).find("viterbi(scores, moves)") != std::string::npos);
}

TEST_CASE("in a Sketch, an error of one's own is a red node with its sentence") {
  const auto scores = placeholder<float, Sketch>("scores", Shape<Time, Batch, Depth>{batch_of({3, 2})});
  const auto moves = placeholder<float, Sketch>("moves", Shape<Depth>{});
  CHECK(message_of<ShapeError>([&] { tagging::viterbi<Depth>(scores, moves); }).find("viterbi: BadTransitions") == 0);
  const Graph graph;
  const Invalid failed = tagging::viterbi<Depth>(scores, moves);
  tagging::viterbi<Depth>(failed, moves);
  REQUIRE(graph.errors().size() == 1);
  CHECK(graph.errors()[0] ==
        "viterbi: BadTransitions<Shape<Depth>, Depth>: axial: the transitions need exactly two "
        "axes. Give them Prime<Tag> for the tag before, and Tag for the tag after.");
  CHECK(graph.dot().find("red") != std::string::npos);
}

}  // namespace operation_test

TEST_SUITE_END();

#include <axial/graph.hpp>
#include <axial/nn.hpp>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("grouped_dot");

namespace {

struct Expert : Dynamic {};
struct Choice : Static<2> {};

template <class S>
auto routed(const S& shape, std::int64_t experts) {
  return poisoned(cast<Index<Expert>>(cast<int>(random_uniform(shape, 3, 0, static_cast<double>(experts)))), -99);
}

}  // namespace

TEST_CASE("grouped_dot gives each token the product with its experts") {
  const auto x = from_values(grid(2, 2), {1, 2, 3, 4});
  // No token takes the second expert, so it is never read.
  const auto w = from_values(Shape<Expert, Column>{Size<Expert>{3}, x.shape()}, {1, 10, junk, junk, 100, 0});
  const auto ids = cast<Index<Expert>>(from_values<int>(Shape<Row, Choice>{x.shape()}, {0, 2, 2, 2}));
  const Data<Row, Choice> y = grouped_dot<Column>(x, w, ids);
  CHECK(to_vector(y) == Floats{21, 100, 300, 300});
  CHECK(message_of<IndexError>([&] { grouped_dot<Column>(x, slice<Expert>(w, 0, 2), ids); }) ==
        "grouped_dot: the id 2 is outside Expert of length 2");
  CHECK_THROWS_AS(grouped_dot<Column>(x, slice<Expert>(w, 0, 0), ids), IndexError);
  CHECK_THROWS_AS(grouped_dot<Column>(x, w, slice<Row>(ids, 0, 1)), ShapeError);
  CHECK(size<Row>(grouped_dot<Column>(slice<Row>(x, 0, 0), w, slice<Row>(ids, 0, 0))) == 0);
}

TEST_CASE("both products of an expert equal those with gathered weights, for ragged tokens") {
  const Shape<Batch, Time, Choice, Expert, Channel, Column> sizes{batch_of({7, 0, 4}), Size<Expert>{5},
                                                                  Size<Channel>{9}, Size<Column>{12}};
  const auto x = sample(Shape<Batch, Time, Channel>{sizes}, 1);
  const auto w = sample(Shape<Column, Expert, Channel>{sizes}, 2);
  const auto ids = routed(Shape<Batch, Time, Choice>{sizes}, 5);
  const auto inner = grouped_dot<Channel>(x, w, ids);
  static_assert(std::is_same_v<decltype(inner), const decltype(dot<Channel>(x, gather(w, ids)))>);
  const auto picked = table(gather(w, ids));
  CHECK(mismatch(inner, reference::dot(table(x), picked, {"Channel"})) == "");
  CHECK(mismatch(grouped_dot<Column>(inner, w, ids), reference::dot(table(inner), picked, {"Column"})) == "");
  const auto for_sequences = routed(Shape<Batch>{sizes}, 5);
  CHECK(mismatch(grouped_dot<Channel>(x, w, for_sequences),
                 reference::dot(table(x), table(gather(w, for_sequences)), {"Channel"})) == "");
}

TEST_CASE("grouped_dot takes packed tokens, and weights with a batch axis") {
  const Shape<Batch, Time, Expert, Hidden, Depth> sizes{batch_of({3, 1}), Size<Expert>{2}};
  const auto x = sample(Shape<Batch, Time, Hidden>{sizes}, 1);
  const auto w = sample(Shape<Batch, Expert, Hidden, Depth>{sizes}, 2);
  const auto ids = routed(Shape<Batch, Time>{sizes}, 2);
  const auto check = [](const auto& rows, const auto& weights, const auto& chosen) {
    CHECK(mismatch(grouped_dot<Hidden>(rows, weights, chosen), table(dot<Hidden>(rows, gather(weights, chosen)))) ==
          "");
  };
  check(x, w, ids);
  check(copy_time_flattened(x), select<Batch>(w, 1), copy_time_flattened(ids));
  // Only the weights have the axis over which the lengths may vary.
  check(select<Batch>(x, 1), w, select<Batch>(ids, 1));
}

TEST_CASE("the threads change no bit of a grouped product") {
  const Shape<Row, Choice, Expert, Channel, Column> sizes{grid(200, 128), Size<Expert>{40}, Size<Channel>{128}};
  const auto x = random_normal(Shape<Row, Channel>{sizes}, 1);
  const auto w = random_normal(Shape<Expert, Channel, Column>{sizes}, 2);
  // They share out many small groups, and work together on few large ones.
  for (const std::int64_t used : {40, 2}) {
    const auto ids = routed(Shape<Row, Choice>{sizes}, used);
    const Floats together = to_vector(grouped_dot<Channel>(x, w, ids));
    const ThreadLimit one_thread(1);
    CHECK(to_vector(grouped_dot<Channel>(x, w, ids)) == together);
  }
}

TEST_CASE("a picture counts the terms of the valid tokens, and shows a wrong axis") {
  const Graph graph;
  const Shape<Batch, Time, Choice, Hidden> sizes{batch_of({3, 1})};
  const auto w = placeholder("w", Shape<Expert, Hidden, Depth>{Size<Expert>{7}});
  const auto ids = placeholder<Index<Expert>>("ids", Shape<Batch, Time, Choice>{sizes});
  const auto y = grouped_dot<Hidden>(placeholder("x", Shape<Batch, Time, Hidden>{sizes}), w, ids);
  CHECK(graph.totals().flops == 2 * 4 * 2 * 6 * 3);
  sample<Depth>(y, SampleOptions{}, placeholder<int>("steps", Shape<Batch>{sizes}));
  CHECK(graph.totals().operations == 2);
  const auto sketched = placeholder<float, Sketch>("x", sizes);
  grouped_dot<Hidden>(sketched, sketched, sample<Hidden>(sketched));
  sample<Depth>(sketched);
  CHECK(graph.errors().size() == 2);
}

TEST_SUITE_END();

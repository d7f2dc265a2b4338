#include <axial/graph.hpp>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("dot of many");

namespace {

template <int>
struct Link : Dynamic {};

template <int N>
auto link_matrix(const Ints& sizes) {
  return placeholder("m", Shape<Link<N>, Link<N + 1>>{Size<Link<N>>{sizes[N]}, Size<Link<N + 1>>{sizes[N + 1]}});
}

}  // namespace

TEST_CASE("three matrices are multiplied in the order that their sizes make cheapest") {
  const auto flops = [](const Ints& sizes) {
    const Graph graph;
    dot<Link<1>, Link<2>>(link_matrix<0>(sizes), link_matrix<1>(sizes), link_matrix<2>(sizes));
    CHECK(graph.totals().operations == 1);
    return graph.totals().flops;
  };
  CHECK(flops({10, 100, 5, 50}) == 2 * (10 * 100 * 5 + 10 * 5 * 50));
  CHECK(flops({50, 5, 100, 10}) == 2 * (5 * 100 * 10 + 50 * 5 * 10));
}

TEST_CASE("a long chain finds its cheapest order, however it is written and however large") {
  const auto flops = [](const Ints& sizes) {
    const Graph graph;
    const Tensor<float, Trace, Link<5>, Link<0>> product =
        dot<Link<1>, Link<2>, Link<3>, Link<4>>(link_matrix<2>(sizes), link_matrix<4>(sizes), link_matrix<0>(sizes),
                                                link_matrix<3>(sizes), link_matrix<1>(sizes));
    return graph.totals().flops;
  };
  // (m0 (m1 m2)) (m3 m4)
  CHECK(flops({30, 35, 15, 5, 10, 20}) == 2 * (35 * 15 * 5 + 30 * 35 * 5 + 5 * 10 * 20 + 30 * 5 * 20));
  CHECK(flops(Ints(6, 1 << 12)) == 2 * 4 * 0x1p36);
}

TEST_CASE("the order of a product goes by valid entries, not by padding") {
  const Graph graph;
  const auto x =
      placeholder("x", Shape<Batch, Time, Row>{Size<Batch>{2}, Size<Time>{900}, Lengths<Time>{1, 2}, rows(50)});
  dot<Row, Column>(x, placeholder("u", grid(50, 40)),
                   placeholder("v", Shape<Column, Vocab>{grid(50, 40), Size<Vocab>{30}}));
  CHECK(graph.totals().flops == 2 * 3 * (50 * 40 + 40 * 30));
}

TEST_CASE("every order gives the sum over the valid entries") {
  // Only `x` has the true lengths. Each set of sizes makes another pair the first.
  for (const auto& [sequence_lengths, row_count, column_count] :
       {std::tuple{Ints{3, 0, 2, 1, 3, 3}, 2, 9}, std::tuple{Ints{3, 1}, 9, 1}, std::tuple{Ints{2}, 1, 9},
        std::tuple{Ints{0, 0}, 2, 2}, std::tuple{Ints{2, 1}, 0, 2}}) {
    const Shape<Batch, Time, Row> shape{Size<Batch>{sequence_lengths.size()}, Size<Time>{5},
                                        Lengths<Time>{sequence_lengths}, rows(row_count)};
    const auto x = sample(shape, 1);
    const auto u = sample(Shape<Time, Column>{Size<Time>{5}, Lengths<Time>{3}, Size<Column>{column_count}}, 2);
    const auto v = sample(Shape<Column, Row, Time>{grid(row_count, column_count), Size<Time>{5}, Lengths<Time>{4}}, 3);
    const Data<Batch, Column> found = dot<Time, Row>(x, u, v);
    Floats expected;
    for (const auto b : indices<Batch>(x)) {
      for (const auto c : indices<Column>(u)) {
        float& total = expected.emplace_back(0.0F);
        for (const auto t : indices<Time>(x, b)) {
          for (const auto r : indices<Row>(x)) total += x(b, t, r) * u(t, c) * v(c, r, t);
        }
      }
    }
    CHECK(mismatch(found, table(from_values(found.shape(), expected))) == "");
  }
}

TEST_CASE("a product of many takes integers and Broadcast axes, and checks the sizes") {
  const auto a = line<int>({1, 2, 3});
  CHECK(item(dot<Row>(a, full<int>(Shape<Broadcast<Row>>{}, 10), a)) == 140);
  CHECK(message_of<ShapeError>([&] { dot<Row>(a, full<int>(Shape<Broadcast<Row>>{}, 10), line<int>({1})); }) ==
        "dot: the sizes of Row differ: 3 and 1");
}

TEST_CASE("a product of many 16-bit floats is rounded once") {
  // Any two of them overflow a `Half` in one place.
  const auto a = cast<Half>(line({1024, 1024, 0x1p-14F}));
  const auto b = cast<Half>(line({1024, 0x1p-14F, 1024}));
  const auto c = cast<Half>(line({0x1p-14F, 1024, 1024}));
  const Tensor<Half, Host> product = dot<Row>(a, b, c);
  CHECK(item(product) == 192);
}

TEST_SUITE_END();

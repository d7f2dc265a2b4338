#include <axial/custom.hpp>
#include <axial/graph.hpp>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("custom");

namespace any_order_test {

using Reads = AnyOrder<const float, Host, Batch, Time>;
using Writes = AnyOrder<float, Host, Batch, Time>;

Data<Batch> totals(const Reads& x) { return sum<Time>(x); }
void double_up(const Writes& x) { x *= 2; }

int which(const AnyOrderOverload<const float, Host, Batch, Time>& /*x*/) { return 1; }
int which(const AnyOrderOverload<const float, Host, Row, Column>& /*x*/) { return 2; }
int which(const AnyOrderOverload<const float, Host, Row>& /*x*/) { return 3; }
int which(const AnyOrderOverload<const int, Host, Row>& /*x*/) { return 4; }

template <class Space>
auto pooled(const AnyOrder<const float, Space, Batch, Time>& x) {
  return mean<Time>(x);
}

TEST_CASE("AnyOrder shows the caller's elements by name, with their lengths") {
  const auto x = three_and_two();
  const auto time_major = copy_as_time_major(x);
  const Reads same = x;
  const Reads turned = time_major;
  CHECK(same.data() == x.data());
  CHECK(turned.data() == time_major.data());
  CHECK(turned.strides() == std::array<std::int64_t, 2>{1, 2});
  CHECK(lengths<Time>(turned) == Ints{3, 2});
  CHECK(to_vector(turned) == Floats{1, 2, 3, 4, 5, 0});
  CHECK(turned(Index<Time>{1}, Index<Batch>{1}) == 5);
  CHECK(to_vector(totals(slice<Time>(time_major, 1, 3))) == Floats{5, 5});
  CHECK(to_vector(totals(AnyOrder<const float, Host, Time, Batch>(x))) == Floats{6, 9});
  CHECK(to_vector(totals(zeros(Shape<Time, Batch>{batch_of({})}))).empty());
}

TEST_CASE("AnyOrder keeps lengths that vary over two parents") {
  const Shape<Beam, Hyp, Batch> shape{Size<Batch>{2}, Size<Beam>{3}, Lengths<Hyp>{1, 2, 0, 2, 1, 1}};
  const AnyOrder<const float, Host, Batch, Beam, Hyp> x = ones(shape);
  CHECK(to_vector(sum<Hyp>(x)) == Floats{1, 2, 0, 2, 1, 1});
}

TEST_CASE("AnyOrder keeps a temporary alive, and is an operand like any view") {
  Reads x = copy_as_time_major(three_and_two());
  const Data<Batch, Time> copy = x;
  const View<const float, Host, Batch, Time> view = x;
  CHECK(to_vector(eval(lazy(x) * copy + view)) == Floats{2, 6, 12, 20, 30, 0});
  CHECK(to_vector(x.copy_as_time_major()) == Floats{1, 4, 2, 5, 3, 0});
  x = x + 1;
  CHECK(to_vector(last<Time>(x)) == Floats{4, 6});
  CHECK(to_vector(view) == Floats{1, 2, 3, 4, 5, 0});
}

TEST_CASE("a write through AnyOrder reaches the caller, or throws") {
  auto x = copy_as_time_major(three_and_two());
  double_up(x);
  double_up(slice<Batch>(x, 1, 2));
  CHECK(to_vector(x) == Floats{2, 16, 4, 20, 6, 0});
  CHECK(message_of<Error>([&] { double_up(slice<Batch>(x + 1, 1, 2)); }).find("AnyOrder: ") == 0);
}

TEST_CASE("AnyOrderOverload chooses by axes and by elements") {
  const auto matrix = zeros(grid(1, 2));
  CHECK(which(copy_as_time_major(three_and_two())) == 1);
  CHECK(which(transpose<Column, Row>(matrix)) == 2);
  CHECK(which(select<Column>(matrix, 0)) == 3);
  CHECK(which(line<int>({1})) == 4);
}

TEST_CASE("in a graph, AnyOrder is a transposition only where it reorders") {
  const Graph graph;
  pooled<Trace>(placeholder("x", batch_of({3, 2})));
  CHECK(graph.table({"", false}).find("transpose") == std::string::npos);
  pooled<Trace>(placeholder("y", Shape<Time, Batch>{batch_of({3, 2})}));
  CHECK(graph.table({"", false}).find("transpose") != std::string::npos);
  CHECK(graph.totals().layout_copies == 0);
}

TEST_CASE("in a Sketch, a wrong argument for AnyOrder is one red node") {
  const Graph graph;
  const auto x = placeholder<float, Sketch>("x", Shape<Batch, Time, Depth>{batch_of({3, 2})});
  CHECK(size<Batch>(pooled<Sketch>(x)) == 2);
  REQUIRE(graph.errors().size() == 1);
  CHECK(graph.errors()[0].find("AnyOrder: ExtraAxis<Depth, Shape<Batch, Time, Depth>>: axial: the argument has") == 0);
  pooled<Sketch>(sum<Row>(x));
  CHECK(graph.errors().size() == 2);
}

}  // namespace any_order_test

TEST_SUITE_END();

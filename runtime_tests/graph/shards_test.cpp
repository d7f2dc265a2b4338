// Collectives in pictures. These need no MPI.
#include <axial/distributed.hpp>
#include <axial/graph.hpp>
#include <sstream>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("graph");

namespace {
namespace imagined {

struct Ranks : Dynamic {};
struct Replicas : Dynamic {};
struct IntermediateFeature : Dynamic {};

template <class A>
using Of = dist::Shard<A, Ranks>;

dist::Mesh<Ranks> four() { return dist::Mesh<Ranks>(Size<Ranks>{4}); }

template <class Space = Trace>
auto whole() {
  return placeholder<float, Space>("x", grid(2, 12));
}

/// The table's rows that start with `scope`, but for inputs, as "operation: result: bytes sent".
std::string listed(const Graph& graph, const std::string& scope = " ") {
  DrawOptions each;
  each.compact = false;
  std::istringstream table(graph.table(each));
  std::string head, text;
  std::getline(table, head);
  const auto cell = [](const std::string& line, std::size_t at) {
    at = line.find_first_not_of(' ', at);
    return at == std::string::npos ? "" : line.substr(at, line.find("  ", at) - at);
  };
  for (std::string line; std::getline(table, line);) {
    if (line.rfind(scope, 0) != 0 || line.find("input") != std::string::npos) continue;
    // The table counts letters, and a name may have one of several bytes.
    for (std::size_t at = 0; (at = line.find("∇")) != std::string::npos;) line.replace(at, 3, "d");
    const std::string sent = cell(line, head.find("bytes sent"));
    text += cell(line, head.find("operation")) + ": " + cell(line, head.find("result")) +
            (sent.empty() ? "" : ": " + sent) + '\n';
  }
  return text;
}

/// The backward pass of the sum of `f(x)`, after the two nodes that start it.
template <class F, class X>
std::string way_back(const F& f, const X& x) {
  const Graph graph;
  grad([&](const auto& y) { return sum<AllAxes>(f(y)); }, x);
  const std::string text = listed(graph, "backward");
  const std::size_t start = text.find('\n', text.find('\n') + 1) + 1;
  return text.substr(start, text.rfind('\n', text.size() - 2) + 1 - start);
}

}  // namespace imagined
}  // namespace

TEST_CASE("each collective is one node, with its ranks and the bytes that one of them sends") {
  using namespace imagined;
  const Graph graph;
  const auto mesh = four();
  const auto x = imagined::whole();
  const auto own = shard<Column>(mesh, x);
  (void)all_gather<Column>(mesh, own);
  (void)reduce_scatter<Column>(mesh, x);
  (void)all_reduce(mesh, x);
  (void)broadcast(mesh, x);
  dist::dot<Column>(mesh, own, own);
  dist::softmax<Column>(mesh, own);
  dist::sum<Row>(mesh, own);
  CHECK(listed(graph) ==
        "shard: float[Row=2, (Shard<Column, Ranks>)=3]\n"
        "all_gather over Ranks=4: float[Row=2, Column=12]: 72\n"
        "reduce_scatter over Ranks=4: float[Row=2, (Shard<Column, Ranks>)=3]: 72\n"
        "all_reduce over Ranks=4: float[Row=2, Column=12]: 144\n"
        "broadcast over Ranks=4: float[Row=2, Column=12]: 96\n"
        "dist::dot<Shard<Column, Ranks>> over Ranks=4: float[Row=2]: 12\n"
        "dist::softmax over Ranks=4: float[Row=2, (Shard<Column, Ranks>)=3]: 36\n"
        "dist::sum<Row>: float[(Shard<Column, Ranks>)=3]\n");
  CHECK(graph.totals().bytes_sent == 432);
  CHECK(graph.totals().layout_copies == 1);
  CHECK(graph.dot().find("over Ranks=4, sends 144 B") != std::string::npos);
}

TEST_CASE("a default mesh has the same nodes, which send nothing") {
  using namespace imagined;
  const Graph graph;
  const dist::Mesh<Ranks> mesh;
  const auto own = shard<Column>(mesh, imagined::whole());
  (void)all_reduce(mesh, all_gather<Column>(mesh, own));
  dist::softmax<Column>(mesh, own);
  CHECK(listed(graph) ==
        "shard: float[Row=2, (Shard<Column, Ranks>)=12]\n"
        "all_gather over Ranks=1: float[Row=2, Column=12]\n"
        "all_reduce over Ranks=1: float[Row=2, Column=12]\n"
        "dist::softmax<Shard<Column, Ranks>> over Ranks=1: float[Row=2, (Shard<Column, Ranks>)=12]\n");
  CHECK(graph.totals().layout_copies == 0);
}

TEST_CASE("a collective over two axes names both, and counts padding and the floats in which it adds") {
  using namespace imagined;
  const Graph graph;
  const dist::Mesh<Replicas, Ranks> mesh(Size<Replicas>{2}, Size<Ranks>{4});
  (void)all_reduce(mesh, placeholder<Half>("x", batch_of({3, 1})));
  CHECK(graph.table().find("all_reduce over Replicas=2, Ranks=4") != std::string::npos);
  CHECK(graph.totals().bytes_sent == 6 * 4 * (1 + 1.5));
}

TEST_CASE("a shard has the colour of its whole, and keeps a long name") {
  using namespace imagined;
  const Graph graph;
  relu(placeholder("x", Shape<Of<Batch>, dist::Shard<IntermediateFeature, Replicas>>{
                            Size<Of<Batch>>{2}, Size<dist::Shard<IntermediateFeature, Replicas>>{3}}));
  const std::string dot = graph.dot();
  CHECK(dot.find("\"#1d5fd1\">(Shard&lt;Batch, Ranks&gt;)=2") != std::string::npos);
  CHECK(dot.find("(Shard&lt;IntermediateFeature, Replicas&gt;)=3") != std::string::npos);
  CHECK(dot.find("box3d") == std::string::npos);
  CHECK(graph.table().find("sent") == std::string::npos);
}

TEST_CASE("a partial sum and a form without its shard are red nodes") {
  using namespace imagined;
  const Graph graph;
  const auto x = imagined::whole<Sketch>();
  sum<Of<Column>>(shard<Column>(four(), x));
  (void)all_reduce(four(), all_gather<Column>(four(), x));
  const std::vector<std::string> errors = graph.errors();
  REQUIRE(errors.size() == 2);
  CHECK(errors[0].find("sum: ShardedAxis<Shard<Column, Ranks>") == 0);
  CHECK(errors[0].find("dist::") != std::string::npos);
  CHECK(errors[1].find("all_gather: NotAShard<Column") == 0);
  CHECK(errors[1].find("axial: this axis is no Shard") != std::string::npos);
}

TEST_CASE("a backward pass has the transpose of each collective") {
  using namespace imagined;
  const auto mesh = four();
  const auto plain = [&](const auto& x) {
    const auto twice = all_reduce(mesh, broadcast(mesh, all_gather<Column>(mesh, shard<Column>(mesh, x))));
    return dist::local<Column>(reduce_scatter<Column>(mesh, twice));
  };
  CHECK(way_back(plain, imagined::whole()) ==
        "as_shard: float[Row=2, (Shard<Column, Ranks>)=3]\n"
        "all_gather over Ranks=4: float[Row=2, Column=12]: 72\n"
        "all_reduce over Ranks=4: float[Row=2, Column=12]: 144\n"
        "reduce over Ranks=4: float[Row=2, Column=12]: 96\n"
        "reduce_scatter over Ranks=4: float[Row=2, (Shard<Column, Ranks>)=3]: 72\n"
        "pad: float[Row=2, Column=12]\n");

  const auto own = shard<Column>(mesh, imagined::whole());
  const auto ids = placeholder<Index<Column>, Grad<Trace>>("ids", rows(2));
  CHECK(way_back([&](const auto& x) { return dist::gather(mesh, x, ids); }, own) ==
        "all_reduce over Ranks=4: float[Row=2]: 12\n"
        "scatter_add: float[Row=2, (Shard<Column, Ranks>)=3]\n");
  // Of the softmax's two collectives, that of the largest entries has no adjoint.
  CHECK(way_back([&](const auto& x) { return dist::mean<Column>(mesh, dist::softmax<Column>(mesh, x)); }, own) ==
        "all_reduce over Ranks=4: float[Row=2]: 12\n"
        "/ count: float[Row=2]\n"
        "broadcast<Shard<Column, Ranks>>: float[Row=2, (Shard<Column, Ranks>)=3]\n"
        "adjoint of dist::softmax over Ranks=4: float[Row=2, (Shard<Column, Ranks>)=3]: 12\n");
}

#include <axial/graph.hpp>
#include <iostream>
#include <minilm/model.hpp>
#include <set>
#include <sstream>
#include <tagger.hpp>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("graph");

namespace {

template <class Space = Trace>
auto traced_frames() {
  return placeholder<float, Space>("x", Shape<Batch, Time, Hidden>{batch_of({3, 1})});
}

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

/// The first line of each node in the full form, without markup. A red one ends in "!", and a grey one in "?".
reference::Names listing(const Graph& graph) {
  DrawOptions full;
  full.compact = false;
  std::istringstream dot(graph.dot(full));
  reference::Names lines;
  for (std::string line; std::getline(dot, line);) {
    if (line.find("<td>") == std::string::npos) continue;
    std::string& text = lines.emplace_back();
    for (std::size_t at = line.find("<td>"); at < line.find("</td>"); ++at) {
      const bool is_markup = line[at] == '<' || line[at] == '&';
      text += !is_markup ? line.substr(at, 1) : line[at] == '<' ? "" : line[at + 1] == 'l' ? "<" : ">";
      if (is_markup) at = line.find_first_of(">;", at);
    }
    text += occurrences(line, "color=red") > 0 ? "!" : occurrences(line, "color=grey") > 0 ? "?" : "";
  }
  return lines;
}

/// The colour of the first label in `dot` that starts with `axis`.
std::string colour_in(const std::string& dot, const std::string& axis) {
  return dot.substr(dot.rfind("<font color=\"#", dot.find("\">" + axis)) + 14, 6);
}

template <class A>
std::string colour_alone() {
  Picture picture;
  picture.add("", Shape<A>{Size<A>{is_static_v<A> ? static_size_v<A> : 1}});
  const std::string dot = picture.dot();
  return dot.substr(dot.rfind("<font color=\"#") + 14, 6);
}

std::string joined(const reference::Names& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + "; ";
  return text;
}

}  // namespace

TEST_CASE("Trace checks and computes shapes, and has no elements") {
  const auto huge = random_normal<float, Trace>(grid(1 << 20, 1 << 20), 1);
  CHECK(to_string(dot<Column>(huge, rename<Row, Channel>(huge)).shape()) == "[Row=1048576, Channel=1048576]");
  const auto x = to<Trace>(ones(batch_of({3, 1})));
  CHECK(lengths<Time>(concat<Time>(x, check_numerics(x))) == Ints{6, 2});
  CHECK_THROWS_AS((x + zeros<float, Trace>(batch_of({3, 2}))), ShapeError);
  CHECK_THROWS_WITH_AS(to_vector(x), doctest::Contains("a tensor in Trace has no values"), Error);
  CHECK_THROWS_AS(boolean_mask<Time>(x, x > 0), Error);
}

TEST_CASE("each operation is one node, whatever it is made of") {
  const Graph graph;
  auto x = traced_frames();
  const auto heads = named("heads", split<Hidden, Heads, Depth>(x));
  const auto spread = variance<Depth>(heads);
  eval(relu(lazy(heads) * spread));
  copy_as_time_major(x * 0.5);
  select(x, Index<Batch>{1}) += 1;
  softmax<Hidden>(x);
  CHECK(joined(listing(graph)) ==
        "x; heads = split(x); v2 = variance(heads); v3 = eval (multiply, relu)(heads, v2); v4 = *(x, 0.5); "
        "v5 = copy_as_time_major(v4); v6 = select(x); v7 = +=(v6, 1); v8 = softmax<Hidden>(v7); ");
  CHECK(graph.totals().layout_copies == 1);
}

TEST_CASE("costs count the valid entries") {
  const Graph graph;
  const nn::Linear<Hidden, Depth, float, Trace> layer(zeros<float, Trace>(Shape<Depth, Hidden>{}));
  const auto y = layer(traced_frames());
  CHECK(graph.totals().flops == 2 * 4 * 6 * 3);
  CHECK(graph.totals().bytes == 4 * (4 * 6 + 6 * 3 + 4 * 3));
  const auto keys = rename<Time, Key>(y);
  attention<Key, Depth>(y, keys, keys);
  CHECK(graph.totals().flops == doctest::Approx(144 + (3 * 3 + 1 * 1) * (2 * 3 + 5 + 2 * 3)));
  CHECK(graph.totals().parameters == 18);
  CHECK(occurrences(graph.table(), "33%\n") == 5);
}

TEST_CASE("packed sequences that see only themselves cost what padded ones do") {
  using Tokens = Packed<Batch, Time>;
  const auto q = copy_time_flattened(traced_frames());
  const auto keys = rename<Tokens, Prime<Tokens>>(q);
  const Graph graph;
  attention<Prime<Tokens>, Hidden>(q, keys, keys, within_sequences);
  CHECK(graph.totals().flops == doctest::Approx((3 * 3 + 1 * 1) * (2 * 6 + 5 + 2 * 6)));
}

TEST_CASE("MiniLM's layers fold into one, and scopes close") {
  minilm::Model<Trace> model;
  model.layers.resize(6);
  declare_parameters(model, minilm::published_sizes());
  const Graph graph;
  model(placeholder<Index<minilm::Vocab>>("ids", batch_of({3, 1})));
  // The published 22,713,216, less the pooler's 147,840.
  CHECK(graph.totals().parameters == 22'565'376);
  CHECK(graph.totals().layout_copies == 0);
  DrawOptions options;
  CHECK(occurrences(graph.dot(options), "<b>attention") == 1);
  CHECK(occurrences(graph.dot(options), "layer × 6") == 1);
  options.depth = 0;
  CHECK(occurrences(graph.dot(options), "<table") == 4);
  CHECK(occurrences(graph.table(options), " 10,646,784 ") == 1);
  options.fold_repeats = false;
  CHECK(occurrences(graph.dot(options), "<table") == 9);
}

TEST_CASE("scopes that differ, or have an operation between them, do not fold") {
  const Graph graph;
  auto x = traced_frames();
  for (const int factor : {2, 2, 3, 0, 3}) {
    const NameScope scope(factor == 0 ? "other" : "scale");
    x = x * factor;
  }
  CHECK(occurrences(graph.dot(), "scale × 2") == 1);
  CHECK(occurrences(graph.dot(), "subgraph") == 4);
}

TEST_CASE("an edge between deep scopes names the branch that it comes from") {
  const Graph graph;
  auto x = traced_frames();
  std::vector<std::unique_ptr<NameScope>> trunk(21);
  for (auto& scope : trunk) scope = std::make_unique<NameScope>("trunk");
  for (const std::string side : {"left", "right"}) {
    std::vector<std::unique_ptr<NameScope>> branch;
    for (int level = 0; level < 40; ++level) {
      branch.push_back(std::make_unique<NameScope>(side + std::to_string(level)));
      x = exp(x);
    }
  }
  CHECK(occurrences(graph.dot(), "subgraph") == 21 + 2 * 40);
  CHECK(occurrences(graph.dot(), "<from ") == 1);
  CHECK(occurrences(graph.dot(), "<from left0>") == 1);
}

TEST_CASE("one long cell does not widen the other rows of a table") {
  const Graph graph;
  log(named(std::string(5000, 'x'), exp(traced_frames())));
  CHECK(occurrences(graph.table(), std::string(5000, 'x') + " = exp") == 1);
  CHECK(graph.table().size() < 6000);
}

TEST_CASE("the steps of a recurrence are joined by dotted edges") {
  tagger::Tagger<Host> on_host;
  randomize_parameters(on_host, 1, 1);
  const Graph graph;
  to<Trace>(on_host)(placeholder("x", Shape<Batch, Time, tagger::Input>{batch_of({3, 1})}));
  CHECK(graph.totals().parameters == parameter_count(on_host));
  CHECK(occurrences(graph.dot(), "encoder.backward") == 1);
  CHECK(occurrences(graph.dot(), "dotted") == 4);
  CHECK(occurrences(graph.dot(), "dir=back") == 2);
  CHECK(occurrences(graph.dot(), "1 sequence<") == 4);
  DrawOptions options;
  options.collapse_bidirectional = true;
  CHECK(occurrences(graph.dot(options), "dotted") == 2);
  CHECK(occurrences(graph.dot(options), "dir=both") == 2);
}

TEST_CASE("in a Sketch, a broken rule is a red node with the compiler's sentence, and what follows is grey") {
  const Graph graph;
  auto x = traced_frames<Sketch>();
  const auto w = parameter<float, Sketch>("w", Shape<Depth>{});
  const Tensor<float, Sketch, Batch, Time, Hidden> typed = relu(x + w);
  CHECK(typed.shape() == x.shape());
  x += typed;
  exp(w);
  w.copy_move_axis<Time, 0>();
  const Tensor<float, Sketch, Heads> other = w;
  (void)(top_k<Row>(other, 1).indices == 0);
  CHECK(joined(listing(graph)) ==
        "x; w; v2 = +(x, w)!; v3 = relu(v2)?; v4 = +=(x, v3)?; v5 = exp(w); v6 = copy_move_axis(w)!; v7 = =(w)!; "
        "v8 = top_k(v7)!; v9 = ==(v8)?; ");
  CHECK(graph.errors().at(0) ==
        "operator+: CannotBroadcast<Depth, Shape<Depth>, Shape<Batch, Time, Hidden>>: axial: no operand has every "
        "axis. Check which tensors you meant. Only if two axes mean the same, rename<From, To>() one; for all pairs, "
        "copy_compatible_to() the other.");
  CHECK(graph.errors().size() == 4);
  CHECK(occurrences(graph.dot(), "AxisNotFound&lt;Row,") == 1);
}

TEST_CASE("with no graph to show it, a broken rule throws") {
  CHECK_THROWS_WITH_AS(sum<Row>(traced_frames<Sketch>()), doctest::Contains("axial: the tensor has no such axis"),
                       ShapeError);
}

TEST_CASE("the latest graph records, and an operation that throws leaves no node") {
  const Graph outer;
  const auto x = exp(traced_frames());
  {
    const Graph inner;
    CHECK_THROWS_AS(select(x, Index<Time>{2}), IndexError);
    log(x);
    CHECK(joined(listing(inner)) == "v0 = input; v1 = log(v0); ");
  }
  abs(x);
  CHECK(joined(listing(outer)) == "x; v1 = exp(x); v2 = abs(v1); ");
}

TEST_CASE("scopes may end in any order, and after their graph") {
  const Graph graph;
  auto inner_graph = std::make_unique<Graph>();
  const NameScope late("late");
  inner_graph.reset();
  auto outer = std::make_unique<NameScope>("outer");
  auto inner = std::make_unique<NameScope>("inner");
  outer.reset();
  const auto x = exp(traced_frames());
  inner.reset();
  log(x);
  CHECK(joined(listing(graph)) == "x; v1 = exp(x); v2 = log(v1); ");
  CHECK(occurrences(graph.table(), "outer") == 1);
}

TEST_CASE("a picture shows elements and padding") {
  Picture picture;
  const int first = picture.add("x", from_values(batch_of({2, 1}), {1.5, 2, 3, junk}));
  picture.add("shape", grid(0, 2), {first});
  for (const char* part : {">1.5<", ">3<", ">pad<", "p0 -> p1", "no elements"})
    CHECK(occurrences(picture.dot(), part) == 1);
  CHECK_THROWS_AS(picture.add("large", grid(100, 100)), ShapeError);
  CHECK_THROWS_AS(picture.add("lost", rows(1), {7}), IndexError);
  const Picture taken = std::move(picture);
  CHECK(occurrences(taken.dot(), "p0 -> p1") == 1);
  // NOLINTNEXTLINE(bugprone-use-after-move, clang-analyzer-cplusplus.Move)
  CHECK(picture.add("anew", rows(1)) == 0);
}

TEST_CASE("no size in a picture reads as a comparison, and a printed shape keeps its form") {
  const Graph graph;
  const auto keys = rename<Time, Key>(traced_frames());
  CHECK(to_string(keys.shape()) == "[Batch=2, Prime<Time>=3{3,1}, Hidden:6]");
  copy_time_flattened(max_pool<Windowed<Time, 1, 1, Padding<0, 0>, 2>>(traced_frames()));
  Picture picture;
  picture.add("keys", copy_move_axis<Key, 0>(keys));
  CHECK(occurrences(picture.dot(), "(Prime&lt;Time&gt;) = 0") == 1);
  CHECK(occurrences(graph.dot(), "(Windowed&lt;…&gt;)=3") == 1);
  for (const std::string& text : {graph.dot(), graph.table(), picture.dot()}) {
    for (const char* comparison : {">=", "&gt;=", "&gt; ="}) CHECK(occurrences(text, comparison) == 0);
  }
}

TEST_CASE("an axis has one colour in all pictures, and the common ones differ") {
  const Graph graph;
  exp(placeholder("x", Shape<Feature<7>, Hidden, Time, Batch>{batch_of({3, 1})}));
  CHECK(colour_in(graph.dot(), "Batch") == colour_alone<Batch>());
  CHECK(colour_in(graph.dot(), "Time") == colour_alone<Time>());
  CHECK(colour_in(graph.dot(), "Feature") == colour_alone<Feature<7>>());
  CHECK(colour_alone<Broadcast<Time>>() == colour_alone<Time>());
  const std::set<std::string> colours{colour_alone<Batch>(),      colour_alone<Time>(),      colour_alone<Key>(),
                                      colour_alone<Beam>(),       colour_alone<Hidden>(),    colour_alone<Heads>(),
                                      colour_alone<Depth>(),      colour_alone<Row>(),       colour_alone<Column>(),
                                      colour_alone<Feature<7>>(), colour_alone<Feature<8>>()};
  CHECK(colours.size() == 11);
}

TEST_CASE("a failure is a red box after the last results") {
  const Graph graph;
  exp(traced_frames());
  DrawOptions options;
  CHECK(occurrences(graph.dot(options), "color=red") == 0);
  options.failure = "3 < 4";
  CHECK(occurrences(graph.dot(options), ">3 &lt; 4</font></font>>, color=red") == 1);
  CHECK(occurrences(graph.dot(options), " -> failure") == 1);
}

// docs_test.py renders these.
TEST_CASE("prints hostile names" * doctest::skip()) {
  const std::string name = "\"];x->y[color=red]</b>&amp;\\N\\l{|}größe\n\xFF";
  const Graph graph;
  const NameScope scope(name);
  named(name + "]]>", exp(placeholder(name, rows(1))));
  Picture picture;
  picture.add(name, rows(1));
  std::cout << graph.dot({name + std::string(20'000, 'x')}) << picture.dot();
}

TEST_SUITE_END();

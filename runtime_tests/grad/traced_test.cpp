#include <axial/grad.hpp>
#include <axial/graph.hpp>
#include <sstream>
#include <tagger.hpp>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("traced gradients");

namespace {
namespace pictured {

using Lines = std::vector<std::string>;
using Frames = Shape<Batch, Time, Hidden>;

template <class Space = Trace>
auto frames() {
  return placeholder<float, Space>("x", Frames{batch_of({3, 1})});
}

DrawOptions every_node() {
  DrawOptions options;
  options.compact = options.fold_repeats = false;
  return options;
}

/// The cells of each row of the table that belongs to a backward pass, without the empty ones.
std::vector<Lines> backward_rows(const Graph& graph, const DrawOptions& options = every_node()) {
  std::vector<Lines> rows;
  std::istringstream table(graph.table(options));
  for (std::string line; std::getline(table, line);) {
    if (line.rfind("backward", 0) != 0) continue;
    Lines& cells = rows.emplace_back();
    for (std::size_t at = 0; at != std::string::npos; at = line.find_first_not_of(' ', line.find("  ", at)))
      cells.push_back(line.substr(at, line.find("  ", at) - at));
  }
  return rows;
}

/// Their operations, after the two that start the adjoint of a final `sum`.
std::string operations(const Graph& graph) {
  const std::vector<Lines> rows = backward_rows(graph);
  std::string text;
  for (std::size_t i = 2; i < rows.size(); ++i) text += (i > 2 ? "; " : "") + rows[i][1];
  return text;
}

/// Those of the sum of `f(x)`.
template <class F>
std::string adjoints_of(F f) {
  const Graph graph;
  grad([&](const auto& x) { return sum<AllAxes>(f(x)); }, frames());
  return operations(graph);
}

/// The titles of the nodes that the node with that `title` reads, as in "v3, y", from the full picture.
std::string inputs_of(const Graph& graph, const std::string& title) {
  const std::string dot = graph.dot(every_node());
  const std::size_t start = dot.find(title + '(');
  REQUIRE(start != std::string::npos);
  return dot.substr(start + title.size() + 1, dot.find(')', start) - start - title.size() - 1);
}

template <class Space>
struct Block {
  BOOST_HANA_DEFINE_STRUCT(Block, (nn::Linear<Hidden, Hidden, float, Space>, mix),
                           (Tensor<float, Space, Hidden>, gain));
};

template <class Space>
struct Model {
  BOOST_HANA_DEFINE_STRUCT(Model, (Tensor<float, Space, Vocab, Hidden>, table), (std::vector<Block<Space>>, blocks),
                           (Tensor<float, Space, Depth>, unused));
};

const auto loss = [](const auto& model, const auto& ids) {
  auto x = gather(model.table, ids);
  for (const auto& block : model.blocks) {
    const NameScope scope("block");
    x = x + block.mix(x, nn::Activation::relu) * block.gain;
  }
  return sum<AllAxes>(x);
};

template <class Space>
Model<Space> model_with(std::size_t blocks) {
  Model<Space> model;
  model.blocks.resize(blocks);
  randomize_parameters(model, 1, 0.1, Shape<Vocab>{Size<Vocab>{5}});
  return model;
}

const auto tokens = [] { return zeros<Index<Vocab>>(batch_of({3, 1})); };

TEST_CASE("the gradients in a picture have the names and shapes of the real ones") {
  std::map<std::string, std::string> real;
  for_each_parameter(grad(loss, model_with<Host>(2), tokens()), [&](const std::string& path, const auto& gradient) {
    real["∇" + path + " = gradient"] = "float" + to_string(gradient.shape());
  });
  const auto squares = [](const auto& x) { return sum<AllAxes>(x * x); };
  real["∇x = gradient"] = "float" + to_string(grad(squares, frames<Host>()).shape());

  const Graph graph;
  const Model<Trace> traced = grad(loss, model_with<Trace>(2), to<Trace>(tokens()));
  CHECK(to_string(grad(squares, frames()).shape()) == "[Batch=2, Time=3{3,1}, Hidden:6]");
  std::map<std::string, std::string> drawn;
  for (const Lines& row : backward_rows(graph)) {
    if (row[1].find(" = gradient") != std::string::npos) drawn[row[1]] = row[2];
  }
  CHECK(real.size() == 9);
  CHECK(drawn == real);
  CHECK(parameter_table(traced) == parameter_table(model_with<Host>(2)));
  traced.table * 0.5;
  CHECK(graph.dot(every_node()).find("*(∇table, 0.5)") != std::string::npos);
}

TEST_CASE("a layer gives two products and a sum, a gather a scatter, and two uses an addition") {
  const Graph graph;
  grad(loss, model_with<Trace>(1), to<Trace>(tokens()));
  CHECK(operations(graph) ==
        "*; sum<Batch, Time>; *; ∇blocks.0.gain = gradient; adjoint of relu; sum<Batch, Time>; dot<Batch, Time>; "
        "dot<Hidden>; ∇blocks.0.mix.bias = gradient; ∇blocks.0.mix.weight = gradient; +; scatter_add; "
        "∇table = gradient; zeros; ∇unused = gradient");
  // There are 24 valid entries. The layer's product has 6 terms for each.
  const double forward = 2 * 6 * 24 + 3 * 24;
  CHECK(graph.totals().flops == forward + 2 * (2 * 6 * 24) + 2 * 24 + 6 * 24);
  CHECK(graph.totals().parameters == 5 * 6 + 6 * 6 + 6 + 6);
}

TEST_CASE("a backward pass has the scopes of its function, and folds their repeats") {
  const Graph graph;
  grad(loss, model_with<Trace>(3), to<Trace>(tokens()));
  DrawOptions closed;
  closed.depth = 1;
  const std::vector<Lines> rows = backward_rows(graph, closed);
  REQUIRE(rows.size() == 5);
  CHECK(rows[2][1] + ' ' + rows[2][2] + ' ' + rows[2][3] == "block float[Batch=2, Time=3{3,1}, Hidden:6] 3");
  CHECK(rows[3][1] == "∇table = scatter_add");
  CHECK(graph.dot().find("∇mix.weight") != std::string::npos);
}

TEST_CASE("an adjoint reads only the values that it needs") {
  const Graph graph;
  const auto f = [](const auto& x, const auto& w) {
    const auto a = named("a", dot<Hidden>(x, w));
    return sum<AllAxes>(named("d", softmax<Depth>(named("c", log(named("b", tanh(a)))))));
  };
  grad(f, frames(), parameter("w", Shape<Hidden, Depth>{}));
  CHECK(inputs_of(graph, "adjoint of softmax&lt;Depth&gt;") == "∇d, d");
  CHECK(inputs_of(graph, "adjoint of log") == "∇c, b");
  CHECK(inputs_of(graph, "adjoint of tanh") == "∇b, b");
  CHECK(inputs_of(graph, "dot&lt;Depth&gt;") == "∇a, w");
}

TEST_CASE("a view gives the inverse view, and a mean a broadcast") {
  CHECK(adjoints_of([](const auto& x) {
          return slice<Depth, 0, 2>(split<Hidden, Heads, Depth>(rename<Time, Key>(x)));
        }) == "pad; merge; rename; ∇x = gradient");
  CHECK(adjoints_of([](const auto& x) { return unstack<Hidden>(x)[1]; }) == "scatter; ∇x = gradient");
  CHECK(adjoints_of([](const auto& x) { return x - mean<Time>(x); }) ==
        "sum<Time>; -; / count; broadcast<Time>; +; ∇x = gradient");
}

TEST_CASE("only the paths from the argument to the result have adjoints") {
  CHECK(adjoints_of([](const auto& x) { return exp(x), x * stop_gradient(tanh(x)) + floor(x); }) == "*; ∇x = gradient");
  const Graph graph;
  const auto x = frames();
  grad([](const auto& own, const auto& constant) { return sum<AllAxes>(own * constant); }, x, x);
  CHECK(operations(graph) == "*; ∇x = gradient");
}

TEST_CASE("the adjoints follow writes in place") {
  CHECK(adjoints_of([](const auto& x) {
          auto y = exp(x);
          assign(y, tanh(x));
          y *= 2;
          return y;
        }) == "*; adjoint of tanh; ∇x = gradient");
  CHECK(adjoints_of([](const auto& x) {
          auto y = exp(x);
          const auto turned = transpose<Hidden, Batch, Time>(y);
          select(y, Index<Hidden>{0}) = 0;
          select(y, Index<Hidden>{1}) += sum<Hidden>(x);
          return Tensor<float, Grad<Trace>, Hidden, Batch, Time>(turned);
        }) == "transpose; select; broadcast<Hidden>; assign(0); adjoint of exp; +; ∇x = gradient");
}

TEST_CASE("a checkpoint runs again, and a custom gradient is one node") {
  CHECK(adjoints_of([](const auto& x) { return checkpoint([](const auto& y) { return tanh(exp(y)); }, x); }) ==
        "exp; tanh; adjoint of tanh; adjoint of exp; ∇x = gradient");
  const auto straight = custom_gradient([](const auto& y) { return floor(y * 2); },
                                        [](const auto& adjoint, const auto& /*y*/) { return adjoint * 2; });
  CHECK(adjoints_of(straight) == "adjoint of custom_gradient; ∇x = gradient");
}

TEST_CASE("a recurrent layer has one adjoint, whose steps run the other way") {
  tagger::Tagger<Trace> model;
  declare_parameters(model);
  const Graph graph;
  grad([](const auto& own, const auto& x) { return sum<AllAxes>(own(x)); }, model,
       placeholder("x", Shape<Batch, Time, tagger::Input>{batch_of({3, 1})}));
  std::string recurrent;
  for (const Lines& row : backward_rows(graph)) {
    CHECK(row[1] != "zeros");
    if (row[1].find("Lstm") != std::string::npos) recurrent += row[1] + "; ";
  }
  CHECK(recurrent == "adjoint of Lstm; adjoint of Lstm; ");
}

TEST_CASE("running statistics have no adjoint") {
  nn::BatchNorm<Hidden, float, Trace> norm;
  declare_parameters(norm);
  const Graph graph;
  const auto f = [](const auto& own, const auto& x) {
    own(x, nn::Mode::training);
    return sum<AllAxes>(own(x, nn::Mode::inference));
  };
  grad(f, norm, frames());
  CHECK(operations(graph) == "adjoint of BatchNorm; ∇bias = gradient; ∇weight = gradient");
}

TEST_CASE("a mistake under grad is a red node in a Sketch") {
  const Graph graph;
  const auto x = frames<Sketch>();
  CHECK(grad([](const auto& y) { return sum<Time>(y); }, x).shape() == x.shape());
  value_and_grad([](const auto& y) { return sum<AllAxes>(sum<Row>(y)); }, x);
  const Lines errors = graph.errors();
  REQUIRE(errors.size() == 2);
  CHECK(errors[0].find("axial: only a result without axes has a gradient") != std::string::npos);
  CHECK(errors[1].rfind("sum: AxisNotFound", 0) == 0);
  CHECK(operations(graph).empty());
}

TEST_CASE("a gradient has its shape without a graph, and a graph outlives an exception in the function") {
  const auto f = [](const auto& x, const auto& y) { return sum<AllAxes>(x * y); };
  CHECK(value_and_grad(f, frames(), frames()).gradient.shape() == frames().shape());
  const Graph graph;
  CHECK_THROWS_AS(grad(f, frames(), placeholder("y", Frames{batch_of({2, 2})})), ShapeError);
  grad(f, frames(), frames());
  CHECK(operations(graph) == "*; ∇x = gradient");
}

}  // namespace pictured
}  // namespace

TEST_SUITE_END();

// Collectives, norms and files of whole models, against one process's.
#include <axial/graph.hpp>

#include "ranks.hpp"
#include "support/temporary_file.hpp"

namespace {

using Piece = Shard<Column, Pieces>;

/// With a shard for `Inner`, the first layer is split by its outputs and the second by its inputs.
template <class Space, class Inner>
struct Perceptron {
  BOOST_HANA_DEFINE_STRUCT(Perceptron, (nn::Linear<Hidden, Inner, float, Space>, up),
                           (nn::Linear<Inner, Hidden, float, Space>, down), (Tensor<float, Space, Hidden>, gain));
};

using WholePerceptron = Perceptron<Host, Column>;
using SplitPerceptron = Perceptron<Host, Piece>;

WholePerceptron drawn_perceptron(std::uint64_t seed, std::int64_t width = 5) {
  WholePerceptron model;
  randomize_parameters(model, seed, 1, Shape<Column>{Size<Column>{width}});
  return model;
}

SplitPerceptron piece_of(const WholePerceptron& whole) {
  const auto cut = [](const auto& x) { return shard<Column, Pieces>(square(), x); };
  return {nn::Linear<Hidden, Piece>(cut(whole.up.weight()), cut(whole.up.bias())),
          nn::Linear<Piece, Hidden>(cut(whole.down.weight()), whole.down.bias()), whole.gain};
}

std::string models_differ(const SplitPerceptron& a, const SplitPerceptron& b, double tolerance = 1e-5) {
  return unlike(a.up.weight(), b.up.weight(), tolerance) + unlike(a.up.bias(), b.up.bias(), tolerance) +
         unlike(a.down.weight(), b.down.weight(), tolerance) + unlike(a.down.bias(), b.down.bias(), tolerance) +
         unlike(a.gain, b.gain, tolerance);
}

template <class Model>
struct Learning {
  BOOST_HANA_DEFINE_STRUCT(Learning, (Model, model), (optim::AdamW<Model>, optimizer));
};

template <class Model>
Learning<Model> after_a_step(const Model& model, const Model& gradient) {
  Learning<Model> state{model, optim::AdamW<Model>(model)};
  state.optimizer.step(state.model, gradient);
  return state;
}

template <class Save>
std::string bytes_saved_by(const Save& save) {
  const TemporaryFile file("");
  save(file.path());
  std::ifstream saved(file.path(), std::ios::binary);
  return {std::istreambuf_iterator<char>(saved), {}};
}

/// Whether the first rank writes what one process does for the `whole`, and the others nothing.
template <class Split, class Whole>
bool saves_as(const Split& split, const Whole& whole) {
  const Metadata notes{{"step", "1"}};
  const std::string found =
      bytes_saved_by([&](const std::string& path) { dist::save_parameters(square(), path, split, {}, notes); });
  if (world().rank() > 0) return found.empty();
  return found == bytes_saved_by([&](const std::string& path) { save_parameters(path, whole, {}, notes); });
}

struct Assorted {
  BOOST_HANA_DEFINE_STRUCT(Assorted, (std::vector<Tensor<float, Host, Row>>, lines), (Tensor<double, Host, Row>, wide),
                           (nn::Linear<Row, Column, Half>, narrow), (Tensor<int, Host, Row>, counts));
};

/// The lines fill more than one bucket, and one of them travels alone.
Assorted assorted(int value) {
  Assorted model{{},
                 full<double>(rows(3), value),
                 nn::Linear<Row, Column, Half>(full<Half>(Shape<Row, Column>{rows(3), Size<Column>{2}}, value)),
                 full<int>(rows(3), value)};
  for (const int size : {7, 0, 1 << 23, 5, 9}) model.lines.push_back(full(rows(size), value * size));
  return model;
}

template <class Rows, class In, class Out>
struct Stored {
  BOOST_HANA_DEFINE_STRUCT(Stored, (nn::QuantizedLinear<Column, Out>, by_outputs),
                           (nn::QuantizedLinear<In, Vocab>, by_inputs), (Tensor<float, Host, Rows, Time, In>, ragged),
                           (Tensor<int, Host, Hidden, Rows, Out>, ids));
};

using WholeStored = Stored<Batch, Column, Vocab>;

WholeStored drawn_stored(std::uint64_t seed) {
  const Shape<Batch, Time, Column, Vocab> sizes{batch_of({5, 2, 3}), Size<Column>{64}, Size<Vocab>{3}};
  const nn::QuantizedLinear<Column, Vocab> layer(random_normal(Shape<Vocab, Column>{sizes}, seed),
                                                 random_normal(Shape<Vocab>{sizes}, seed), nn::WeightFormat::q4_0);
  return {layer, layer, random_normal(Shape<Batch, Time, Column>{sizes}, seed),
          cast<int>(random_normal(Shape<Hidden, Batch, Vocab>{sizes}, seed) * 1000)};
}

}  // namespace

TEST_CASE("a model that is split both ways, on a batch that is split too, takes one process's step") {
  const auto x = random_normal(Shape<Row, Hidden>{rows(3)}, 1);
  WholePerceptron whole = drawn_perceptron(2);
  SplitPerceptron split = piece_of(whole);
  auto expected =
      grad([](const auto& model, const auto& y) { return mean<AllAxes>(sin(model.down(model.up(y)) * model.gain)); },
           whole, x);
  const auto on_ranks = [](const auto& model, const auto& y) {
    return dist::mean<AllAxes>(square(), sin(dist::linear(square(), model.down, model.up(y)) * model.gain));
  };
  auto gradient = all_reduce(square(), grad(on_ranks, split, shard<Row, Replicas>(square(), x)));
  CHECK(models_differ(gradient, piece_of(expected)) == "");

  const auto frozen = [](const std::string& path) { return path == "up.bias"; };
  CHECK(unlike(dist::global_norm(square(), gradient, frozen), optim::global_norm(expected, frozen)) == "");
  const auto norm = dist::clip_by_global_norm(square(), gradient, 0.01);
  CHECK(unlike(norm, clip_by_global_norm(expected, 0.01)) == "");
  CHECK(item(norm) == item(broadcast(square(), norm)));
  CHECK(models_differ(gradient, piece_of(expected), 1e-7) == "");
  CHECK(models_differ(after_a_step(split, gradient).model, piece_of(after_a_step(whole, expected).model)) == "");
}

TEST_CASE("a split model draws its part of one process's random parameters") {
  const Shape<Column> sizes{Size<Column>{6}};
  SplitPerceptron split;
  dist::randomize_parameters(square(), split, 3, 1, sizes);
  CHECK(models_differ(split, piece_of(drawn_perceptron(3, 6)), 0) == "");

  dist::randomize_parameters(square(), split, 3, 1, sizes, dist::grain<Column>(6));
  CHECK(size<Piece>(split.up.shape()) == (square().rank<Pieces>() == 0 ? 6 : 0));
  if (world().size() == 1) return;
  CHECK(message_of<dist::RankError>([&] {
          dist::randomize_parameters(square(), split, world().rank(), 1, sizes);
        }).find("rank 1 at dist::randomize_parameters with the seed 1 for [Column=6]") != std::string::npos);
}

TEST_CASE("an optimiser refuses a share of a gradient, unless the parameter is split") {
  const auto total = [](const auto& y) { return dist::sum<Row>(mesh(), y); };
  auto whole = line<float>({1, 2, 3});
  optim::Sgd<Data<Row>> optimizer(whole, {/*rate=*/1.0});
  const auto share = grad([&](const auto& y) { return total(shard<Row>(mesh(), y)); }, whole);
  if (world().size() > 1) {
    CHECK(message_of<Error>([&] { optimizer.step(whole, share); }) ==
          "Sgd: the latest gradient is only this rank's share. Sum the shares first, with "
          "gradient = all_reduce(mesh, std::move(gradient))");
  }
  optimizer.step(whole, all_reduce(mesh(), share));
  CHECK(unlike(whole, line<float>({0, 1, 2})) == "");

  auto part = shard<Row>(mesh(), whole);
  optim::Sgd<Data<Of<Row>>>(part, {/*rate=*/1.0}).step(part, grad(total, part));
  CHECK(unlike(all_reduce(mesh(), sum<dist::Local<Row>>(dist::local<Row>(part))), zeros(Shape<>{})) == "");
}

TEST_CASE("all_reduce of a model sums floats of each type, and takes over only an expiring one") {
  const int own = world().rank() + 1, all = world().size() * (world().size() + 1) / 2;
  Assorted share = assorted(own);
  const Assorted sum = all_reduce(mesh(), share);
  for (const auto& line : sum.lines) CHECK(item(axial::all<Row>(line == static_cast<float>(all * size<Row>(line)))));
  CHECK(to_vector(sum.wide) == std::vector<double>(3, all));
  CHECK(to_vector(cast<float>(sum.narrow.weight())) == std::vector<float>(6, static_cast<float>(all)));
  CHECK(to_vector(sum.counts) == std::vector<int>(3, own));
  CHECK(to_vector(share.wide) == std::vector<double>(3, own));

  const float* const memory = share.lines[0].data();
  const View<const double, Host, Row> kept = share.wide;
  CHECK(all_reduce(mesh(), std::move(share)).lines[0].data() == memory);
  CHECK(to_vector(kept) == std::vector<double>(3, own));
}

TEST_CASE("all_reduce of a model takes the mesh axes that are named") {
  SplitPerceptron share = piece_of(drawn_perceptron(1));
  share.gain = ones(Shape<Hidden>{});
  CHECK(item(max<Hidden>(all_reduce<Pieces>(square(), share).gain)) == square().size<Pieces>());
}

TEST_CASE("ranks whose models differ all throw, with the parameter's path") {
  if (world().size() == 1) return;
  const WholePerceptron model = drawn_perceptron(1, world().rank() == 1 ? 4 : 5);
  const std::string cause = R"(rank 0 has the parameter "up.weight" of float[Column=5, Hidden)";
  for (const std::string& message : {message_of<dist::RankError>([&] { (void)all_reduce(mesh(), model); }),
                                     message_of<dist::RankError>([&] { dist::global_norm(mesh(), model); }),
                                     message_of<dist::RankError>([&] { dist::save_parameters(mesh(), "", model); })}) {
    CHECK_MESSAGE(message.find(cause) != std::string::npos, message);
    CHECK(message.find(R"(rank 1 has the parameter "up.weight" of float[Column=4)") != std::string::npos);
  }
}

TEST_CASE("broadcast of a model sends all that a file holds, but for the parts of other ranks") {
  const int last = world().size() - 1;
  const auto saved = [](const WholeStored& model) {
    return bytes_saved_by([&](const std::string& path) { save_parameters(path, model); });
  };
  CHECK(saved(broadcast(square(), drawn_stored(world().rank()), last)) == saved(drawn_stored(last)));

  const WholePerceptron model = drawn_perceptron(1), gradient = drawn_perceptron(2);
  const auto stepped = after_a_step(piece_of(model), piece_of(gradient));
  const SplitPerceptron other = piece_of(drawn_perceptron(3));
  auto state = square().rank<Replicas>() == square().size<Replicas>() - 1 ? stepped : after_a_step(other, other);
  if (world().rank() < last) state.model.gain = other.gain;
  state = broadcast(square(), std::move(state), last);
  // Each replica must have the root's, so the first is saved.
  CHECK(saves_as(state, after_a_step(model, gradient)));
  CHECK(message_of<IndexError>([&] { (void)broadcast(square(), state, last + 1); }).find("root") != std::string::npos);
}

TEST_CASE("the ranks save one process's file: blocks, lengths, and parameters that are split twice") {
  const WholeStored whole = drawn_stored(1);
  using Rows = Shard<Batch, Replicas>;
  using Words = Shard<Vocab, Pieces>;
  const auto weight = random_normal(whole.by_inputs.shape(), 1);
  const auto bias = whole.by_inputs.bias();
  const Stored<Rows, Piece, Words> split{
      nn::QuantizedLinear<Column, Words>(shard<Vocab, Pieces>(square(), weight), shard<Vocab, Pieces>(square(), bias),
                                         nn::WeightFormat::q4_0),
      nn::QuantizedLinear<Piece, Vocab>(shard<Column, Pieces>(square(), weight, 32), bias, nn::WeightFormat::q4_0),
      shard<Batch, Replicas>(square(), shard<Column, Pieces>(square(), whole.ragged)),
      shard<Batch, Replicas>(square(), shard<Vocab, Pieces>(square(), whole.ids))};
  CHECK(saves_as(split, whole));
}

TEST_CASE("a save that fails throws on all ranks, and leaves the file") {
  const SplitPerceptron model = piece_of(drawn_perceptron(1));
  const TemporaryFile file("as it was");
  const std::string message =
      message_of<Error>([&] { dist::save_parameters(square(), file.path() + "/model", model); });
  CHECK_MESSAGE(message.find("cannot write the file: Not a directory") != std::string::npos, message);

  // This fails only when its turn comes.
  SplitPerceptron broken = model;
  const auto taken = std::move(broken.gain);
  CHECK(message_of<Error>([&] { dist::save_parameters(square(), file.path(), broken); }).find("moved") !=
        std::string::npos);
  CHECK(std::filesystem::file_size(file.path()) == 9);
}

TEST_CASE("broadcast of a model has a gradient") {
  const auto x = random_normal(Shape<Row, Hidden>{rows(3)}, 1);
  const auto loss_of = [](const auto& model, const auto& y) {
    return mean<AllAxes>(sin(model.down(model.up(y)) * model.gain));
  };
  const auto on_ranks = [&](const auto& model, const auto& y) { return loss_of(broadcast(mesh(), model), y); };
  const auto found = all_reduce(mesh(), grad(on_ranks, drawn_perceptron(world().rank()), x));
  CHECK(models_differ(piece_of(found), piece_of(grad(loss_of, drawn_perceptron(0), x))) == "");
}

TEST_CASE("a picture has one node for the all_reduce of a model") {
  const Graph graph;
  Perceptron<Trace, Piece> model;
  declare_parameters(model, Shape<Piece>{Size<Piece>{2}});
  const auto sum = all_reduce(Mesh<Replicas, Pieces>(Size<Replicas>{2}, Size<Pieces>{3}), model);
  CHECK(graph.totals().operations == 1);
  CHECK_MESSAGE(graph.table().find("all_reduce") != std::string::npos, graph.table());
}

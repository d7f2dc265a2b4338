#include <axial/grad.hpp>
#include <axial/graph.hpp>

#include "support/reference.hpp"
#include "support/temporary_file.hpp"

TEST_SUITE_BEGIN("BatchNorm");

namespace batch_norm_layer_test {

using nn::Mode;

template <class Space>
struct Model {
  BOOST_HANA_DEFINE_STRUCT(Model, (nn::BatchNorm<Channel, float, Space>, norm), (Tensor<float, Space>, scale));

  template <class X>
  auto operator()(const X& x, Mode mode) const {
    return sum<AllAxes>(sin(norm(x, mode)) * scale);
  }
};

Model<Host> new_model() {
  return {nn::BatchNorm<Channel>(Size<Channel>{2}, {/*momentum=*/0.5, /*epsilon=*/0}), full(Shape<>{}, 1)};
}

Data<Batch, Time, Channel> two_channels(const Ints& lengths, const Floats& values) {
  return from_values(Shape<Batch, Time, Channel>{batch_of(lengths), Size<Channel>{2}}, values);
}

/// The means are 2 and 20, and the unbiased variances 1 and 49.
Data<Batch, Time, Channel> three_frames() { return two_channels({2, 1}, {1, 13, 3, 27, 2, 20, junk, junk}); }

/// The mean, the variance and the number of batches.
Floats state_of(const Model<Host>& model) {
  Floats state;
  for_each_parameter(model.norm, [&](const std::string& path, const auto& x) {
    if (path == "weight" || path == "bias") return;
    for (const float value : to_vector(cast<float>(x))) state.push_back(std::round(value * 1024) / 1024);
  });
  return state;
}

const Floats untouched{0, 0, 1, 1, 0};
const Floats after_one{1, 10, 1, 25, 1};
const Floats after_two{1.5, 15, 1, 37, 2};

const auto training_loss = [](const auto& model, const auto& x) { return model(x, Mode::training); };

TEST_CASE("training updates the statistics from the valid entries, and inference uses them") {
  const Model<Host> model = new_model();
  const auto x = three_frames();
  CHECK(to_vector(model.norm(x, Mode::training)) ==
        to_vector(batch_norm<Channel>(x, model.norm.gain(), model.norm.bias(), 0)));
  CHECK(state_of(model) == after_one);
  CHECK(mismatch(model.norm(x, Mode::inference), table(two_channels({2, 1}, {0, 0.6F, 2, 3.4F, 1, 2, 0, 0}))) == "");
  CHECK(state_of(model) == after_one);
}

TEST_CASE("a batch of fewer than two entries, or of the wrong size, leaves the statistics") {
  const Model<Host> model = new_model();
  model(two_channels({1, 0}, {5, 6, junk, junk}), Mode::training);
  model(two_channels({0, 0}, {}), Mode::training);
  model(two_channels({}, {}), Mode::training);
  const Data<Batch, Time, Channel> wide(batch_of({2}), Size<Channel>{3});
  CHECK(message_of<ShapeError>([&] { model(wide, Mode::training); }) ==
        "BatchNorm: the sizes of Channel differ: 3 and 2");
  CHECK(state_of(model) == untouched);
  CHECK(message_of<Error>([] { nn::BatchNorm<Channel>({1.5}); }) ==
        "BatchNorm: the momentum must be from 0 to 1, but is 1.500000");
}

TEST_CASE("each call under grad updates once: in the model, in a constant, in a copy and in a checkpoint") {
  const auto x = three_frames();
  Model<Host> model = new_model();
  const Model<Host> before = model;
  const Model<Host> gradient = grad(training_loss, model, x);
  CHECK(state_of(model) == after_one);
  CHECK(state_of(before) == untouched);
  CHECK(state_of(gradient) == Floats{0, 0, 0, 0, 0});

  grad([](const auto& input, const auto& constant) { return constant(input, Mode::training); }, x, model);
  CHECK(state_of(model) == after_two);

  model = before;
  grad([](auto copy, const auto& input) { return copy(input, Mode::training); }, model, x);
  CHECK(state_of(model) == after_one);

  const Model<Host> again =
      grad([](const auto& lifted, const auto& input) { return checkpoint(lifted, input, Mode::training); }, model, x);
  CHECK(state_of(model) == after_two);
  CHECK(to_vector(again.norm.gain()) == to_vector(gradient.norm.gain()));
}

TEST_CASE("an update does not reach the gradient of an earlier inference") {
  const auto both = [](const auto& model, const auto& x, bool updates) {
    auto value = model(x, Mode::inference);
    if (updates) model(x, Mode::training);
    return value;
  };
  CHECK(to_vector(grad(both, new_model(), three_frames(), true).norm.gain()) ==
        to_vector(grad(both, new_model(), three_frames(), false).norm.gain()));
}

TEST_CASE("the statistics are saved and loaded under PyTorch's names, and start anew with random parameters") {
  const Model<Host> model = new_model();
  model(three_frames(), Mode::training);
  const TemporaryFile file("");
  save_parameters(file.path(), model);
  CHECK(to_vector(SafeTensors(file.path()).load<Data<Channel>>("norm.running_var")) ==
        to_vector(model.norm.running_variance()));
  Model<Host> loaded = new_model();
  load_parameters(loaded, file.path());
  loaded(three_frames(), Mode::training);
  CHECK(state_of(loaded) == after_two);
  randomize_parameters(loaded, 1, 1, Shape<Channel>{Size<Channel>{2}});
  CHECK(state_of(loaded) == untouched);
}

TEST_CASE("a layer of 16-bit floats keeps float statistics") {
  const nn::BatchNorm<Channel, BFloat16> norm(Size<Channel>{2}, {/*momentum=*/0x1p-12});
  const auto x = cast<BFloat16>(three_frames());
  static_assert(std::is_same_v<element_t<decltype(norm(x, Mode::inference))>, BFloat16>);
  norm(x, Mode::training);
  CHECK(to_vector(norm.running_variance())[1] == doctest::Approx(1 + 48 * 0x1p-12).epsilon(1e-6));
}

TEST_CASE("a recording has one operation for the layer") {
  const Graph graph;
  Model<Trace> model;
  declare_parameters(model, Shape<Channel>{Size<Channel>{2}});
  const auto x = placeholder("x", three_frames().shape());
  const std::int64_t before = graph.totals().operations;
  CHECK(model.norm(x, Mode::training).shape() == x.shape());
  CHECK(graph.totals().operations == before + 1);
}

}  // namespace batch_norm_layer_test

TEST_SUITE_END();

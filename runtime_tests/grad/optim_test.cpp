// Optimisers, schedules and clipping. The literals of PyTorch are from print_optim_expected.py.
#include <axial/grad.hpp>
#include <cmath>

#include "support/reference.hpp"
#include "support/temporary_file.hpp"

TEST_SUITE_BEGIN("optimisers");

namespace optim_test {

using reference::Values;
using Dense = nn::Linear<Column, Row>;
using Layers = std::vector<Dense>;

template <class Space>
struct Zoo {
  BOOST_HANA_DEFINE_STRUCT(Zoo, (std::vector<nn::Linear<Column, Row, float, Space>>, layers),
                           (nn::LinearWithoutBias<Column, Row, double, Space>, wide),
                           (nn::Linear<Column, Row, BFloat16, Space>, narrow),
                           (nn::PreparedConv<Column, Row, Sliding<Time, Depth>, float, Space>, filter),
                           (nn::Bidirectional<nn::Gru<Column, Heads, float, Space>>, recurrent),
                           (std::array<Tensor<float, Space, Row>, 2>, gains),
                           (Tensor<float, Space, Batch, Time>, ragged), (Tensor<std::int64_t, Space, Row>, counts),
                           (int, version));
};

struct Checkpoint {
  BOOST_HANA_DEFINE_STRUCT(Checkpoint, (Zoo<Host>, model), (optim::AdamW<Zoo<Host>>, optimizer));
};

using Quantised = std::vector<nn::QuantizedLinear<Column, Row>>;
static_assert(std::is_same_v<detail::training::Changes<Quantised>, errors::NotDifferentiable<Quantised>>);

/// The sizes of its layers fill no panel.
Zoo<Host> zoo(std::uint64_t seed) {
  Zoo<Host> model{};
  model.layers.resize(2);
  randomize_parameters(model, seed, 1, Shape<Row, Column, Batch, Time>{grid(5, 7), batch_of({3, 0, 2})});
  model.ragged = poisoned(model.ragged, junk);
  model.counts += static_cast<std::int64_t>(seed);
  model.version = static_cast<int>(seed);
  return model;
}

/// The valid entries of each parameter.
using Parameters = std::map<std::string, Values>;

template <class Model>
Parameters parameters_of(const Model& model) {
  Parameters all;
  for_each_parameter(model, [&](const std::string& path, const auto& x) {
    Values& values = all[path];
    for (const auto& [position, value] : table(x)) values.push_back(value);
  });
  return all;
}

bool are_close(const Values& found, const Values& expected, double tolerance) {
  return std::equal(found.begin(), found.end(), expected.begin(), expected.end(),
                    [&](double a, double b) { return reference::is_close(a, b, tolerance); });
}

/// The paths at which two `Zoo`s differ by more than their types round.
std::string differences(const Parameters& found, const Parameters& expected) {
  std::string paths;
  for (const auto& [path, values] : expected) {
    const double tolerance = path.rfind("narrow", 0) == 0 ? 4e-3 : 2e-6;
    if (!are_close(found.at(path), values, tolerance)) paths += path + ' ';
  }
  return paths;
}

/// `x = change(x, y)` for each float of a `Zoo`.
template <class Change>
Parameters combined(Parameters xs, const Parameters& ys, const Change& change) {
  for (auto& [path, values] : xs) {
    if (path != "counts") std::transform(values.begin(), values.end(), ys.at(path).begin(), values.begin(), change);
  }
  return xs;
}

double norm_of(Parameters gradient) {
  gradient.erase("counts");
  double squares = 0;
  for (const auto& [path, values] : gradient) {
    for (const double value : values) squares += value * value;
  }
  return std::sqrt(squares);
}

Dense dense(std::int64_t outputs, std::int64_t inputs, std::uint64_t seed) {
  return {random_normal(grid(outputs, inputs), seed), random_normal(rows(outputs), seed + 100)};
}

template <template <class> class Optimizer, class Options>
Values three_steps(Options options, double limit = inf) {
  const std::vector<Values> gradients = {{0.5, -1, 0, 2}, {-0.25, 3, 0, 1}, {1.5, 0.125, 1e-7, -4}};
  options.rate = [](std::int64_t step) { return Values{0.1, 0.2, 0.05}.at(static_cast<std::size_t>(step)); };
  auto x = line<double>({1, -2, 0.5, 3});
  Optimizer<decltype(x)> optimizer(x, options);
  for (const Values& values : gradients) {
    auto gradient = line(values);
    clip_by_global_norm(gradient, limit);
    optimizer.step(x, gradient);
  }
  return to_vector(x);
}

TEST_CASE("SGD, AdamW and clipping equal PyTorch's") {
  const auto equal = [](const Values& found, const Values& expected) { return are_close(found, expected, 1e-12); };
  using optim::AdamW, optim::AdamWOptions, optim::Sgd, optim::SgdOptions;
  CHECK(equal(three_steps<Sgd>(SgdOptions{}), {0.925, -2.50625, 0.499999995, 2.8}));
  CHECK(equal(three_steps<Sgd>(SgdOptions{0, 0, false, 0.1}), {0.891344, -2.436438, 0.482674495, 2.702027}));
  CHECK(equal(three_steps<Sgd>(SgdOptions{0, 0.9, false, 0.1}), {0.766604, -2.299458, 0.469466995, 2.139482}));
  CHECK(equal(three_steps<Sgd>(SgdOptions{0, 0.9, true, 0.1}), {0.684222446, -2.707544892, 0.455546236, 1.942017293}));
  CHECK(equal(three_steps<AdamW>(AdamWOptions{}), {0.8099876002181, -2.0123933078962, 0.4710245935337, 2.7137355402}));
  CHECK(equal(three_steps<AdamW>(AdamWOptions{0, 0.3, 0.8, 0.01, 0.5}),
              {0.7337294809592, -1.7718400420296, 0.4168121402901, 2.3022586282108}));
  CHECK(equal(three_steps<Sgd>(SgdOptions{}, 3), {0.9446406375341, -2.471826477938, 0.4999999964903, 2.7512428206191}));
}

TEST_CASE("AdamW steps each float of a model as a plain loop does") {
  Zoo<Host> model = zoo(1);
  const Zoo<Host> copy = model;
  const Parameters start = parameters_of(model);
  optim::AdamW optimizer(model, {0.25, 0.5, 0.75, 0.125, 0.5});
  Parameters expected = start;
  Parameters first = combined(start, start, [](double /*x*/, double /*y*/) { return 0.0; });
  Parameters second = first;
  for (const int count : {1, 2, 3}) {
    const Zoo<Host> gradient = zoo(10 + count);
    optimizer.step(model, gradient);
    const Parameters slopes = parameters_of(gradient);
    first = combined(first, slopes, [](double m, double g) { return 0.5 * m + 0.5 * g; });
    second = combined(second, slopes, [](double v, double g) { return 0.75 * v + 0.25 * g * g; });
    const Parameters moves = combined(first, second, [&](double m, double v) {
      return m / (1 - std::pow(0.5, count)) / (std::sqrt(v / (1 - std::pow(0.75, count))) + 0.125);
    });
    expected = combined(expected, moves, [](double x, double move) { return x * (1 - 0.25 * 0.5) - 0.25 * move; });
    CHECK(differences(parameters_of(model), expected) == "");
  }
  CHECK(model.version == 1);
  CHECK((parameters_of(copy) == start));
}

TEST_CASE("the norm, clipping, sums and multiples of a gradient take each valid float") {
  const Parameters start = parameters_of(zoo(1));
  const double norm = norm_of(start);
  Zoo<Host> gradient = zoo(1);
  CHECK(item(optim::global_norm(gradient)) == doctest::Approx(norm).epsilon(1e-6));
  CHECK(item(clip_by_global_norm(gradient, norm + 1)) == doctest::Approx(norm).epsilon(1e-6));
  CHECK((parameters_of(gradient) == start));

  CHECK(item(optim::clip_by_global_norm(gradient, norm / 4)) == doctest::Approx(norm).epsilon(1e-6));
  CHECK(differences(parameters_of(gradient), combined(start, start, [](double x, double /*y*/) { return x / 4; })) ==
        "");

  gradient = zoo(1);
  optim::add_to(gradient, zoo(2), 3);
  optim::scale(gradient, 0.5);
  const auto mixed = [](double x, double y) { return (x + 3 * y) / 2; };
  CHECK(differences(parameters_of(gradient), combined(start, parameters_of(zoo(2)), mixed)) == "");
}

TEST_CASE("a norm that is not finite spreads as in PyTorch") {
  auto gradient = line({1, junk});
  CHECK(std::isnan(item(clip_by_global_norm(gradient, 1))));
  CHECK(std::isnan(to_vector(gradient)[0]));
  gradient = line({1, inf});
  CHECK(item(clip_by_global_norm(gradient, 1)) == inf);
  CHECK(to_vector(gradient)[0] == 0);
  CHECK(std::isnan(to_vector(gradient)[1]));
}

TEST_CASE("updates below the precision of a 16-bit parameter add up, and an assigned value counts") {
  auto x = cast<BFloat16>(line({1, 1}));
  const auto gradient = cast<BFloat16>(line({1, -1}));
  optim::Sgd optimizer(x, {1.0 / 1024});
  for (int step = 0; step < 128; ++step) optimizer.step(x, gradient);
  CHECK(to_vector(cast<float>(x)) == Floats{0.875F, 1.125F});
  x = cast<BFloat16>(line({0, 1.125F}));
  for (int step = 0; step < 8; ++step) optimizer.step(x, gradient);
  CHECK(to_vector(cast<float>(x)) == Floats{-1.0F / 128, 1.125F + 1.0F / 128});
}

TEST_CASE("filters freeze parameters and spare them the decay") {
  const Dense ones_layer(ones(grid(1, 1)), ones(rows(1)));
  Layers model(2, ones_layer);
  Layers gradient = model;
  optim::SgdOptions options{0.25, 0.5, false, 1};
  options.without_decay = [](const std::string& path) { return path == "0.bias"; };
  options.frozen = [](const std::string& path) { return path == "1.weight"; };
  optim::Sgd optimizer(model, options);
  optimizer.step(model, gradient);
  CHECK((parameters_of(model) ==
         Parameters{{"0.weight", {0.5}}, {"0.bias", {0.75}}, {"1.weight", {1}}, {"1.bias", {0.5}}}));
  CHECK((parameters_of(optimizer) ==
         Parameters{{"steps", {1}}, {"momentum.0.weight", {2}}, {"momentum.0.bias", {1}}, {"momentum.1.bias", {2}}}));

  CHECK(item(clip_by_global_norm(gradient, 0, options.frozen)) == doctest::Approx(std::sqrt(3)));
  CHECK(
      (parameters_of(gradient) == Parameters{{"0.weight", {0}}, {"0.bias", {0}}, {"1.weight", {1}}, {"1.bias", {0}}}));
}

TEST_CASE("layers that were tied, kept in 16 bits or loaded without a bias are trained in float") {
  const TemporaryFile file("");
  save_safetensors(file.path(), {{"tied", ones<BFloat16>(grid(1, 1))}, {"0.bias", line({2})}, {"1.bias", line({3})}});
  Layers model(3);
  load_parameters(model, file.path(),
                  {replacing({{"0.weight", "tied"}, {"1.weight", "tied"}, {"2.weight", "tied"}}), {}, true});
  const float small = 1.0F / 4096;
  const Layers gradient{Dense(ones(grid(1, 1))), Dense(2 * ones(grid(1, 1)), line({1})),
                        Dense(zeros(grid(1, 1)), line({1}))};
  optim::Sgd(model, {small}).step(model, gradient);
  const Parameters expected{{"0.weight", {1 - small}},
                            {"0.bias", {2}},
                            {"1.weight", {1 - 2 * small}},
                            {"1.bias", {3 - small}},
                            {"2.weight", {1}}};
  CHECK((parameters_of(model) == expected));
  CHECK(to_vector(model[2](zeros(Shape<Column>{grid(1, 1)}))) == Floats{0});
}

TEST_CASE("large, tied and empty layers get the same bits on any number of threads, and in place") {
  // A large weight of whole numbers is kept in 16 bits.
  const Dense whole(round(random_normal(grid(300, 700), 1)));
  const auto layers = [&](std::uint64_t seed) {
    Layers all(8, dense(100, 100, seed));
    all.insert(all.begin(), {whole, dense(0, 3, seed), dense(3, 0, seed)});
    return all;
  };
  const auto train = [&](int threads) {
    const ThreadLimit limit(threads);
    Layers model = layers(2);
    optim::AdamW optimizer(model, {0.5, 0.9, 0.999, 1e-30, 0});
    const void* place = nullptr;
    for (int step = 0; step < 3; ++step) {
      place = detail::LayerBlocks::packed(model[0]).weight.get();
      Layers gradient = layers(3);
      clip_by_global_norm(gradient, 1);
      optimizer.step(model, gradient);
    }
    CHECK(detail::LayerBlocks::packed(model[0]).weight.get() == place);
    return model;
  };
  const Layers alone = train(1);
  const Layers shared = train(2);
  for (const std::size_t i : {0, 3, 6, 10}) {
    CHECK((to_vector(shared[i].weight()) == to_vector(alone[i].weight())));
    // A gradient that stays the same moves each entry by the rate.
    const auto expected = layers(2)[i].weight() - 1.5 * sign(layers(3)[i].weight());
    CHECK(item(max<Row, Column>(abs(alone[i].weight() - expected))) < 1e-5);
  }
}

TEST_CASE("training resumes from one file to the same bits") {
  const optim::AdamWOptions options{optim::warmup_cosine(0.01, 2, 5)};
  const auto train = [](Checkpoint& run, std::int64_t end) {
    while (run.optimizer.steps() < end) run.optimizer.step(run.model, zoo(10 + run.optimizer.steps()));
  };
  const TemporaryFile file("");
  Checkpoint whole{zoo(1), optim::AdamW(zoo(1), options)};
  train(whole, 3);
  save_parameters(file.path(), whole);
  Checkpoint resumed{zoo(2), optim::AdamW(zoo(2), options)};
  load_parameters(resumed, file.path());
  resumed.optimizer = to<Host>(resumed.optimizer);
  CHECK(resumed.optimizer.steps() == 3);
  CHECK(resumed.optimizer.rate() == doctest::Approx(0.0075));
  train(whole, 5);
  train(resumed, 5);
  CHECK((parameters_of(resumed) == parameters_of(whole)));

  const SafeTensors saved(file.path());
  CHECK(saved.sizes("optimizer.first_moment.layers.1.weight") == Ints{5, 7});
  CHECK(saved.sizes("optimizer.second_moment.filter.weight") == Ints{5, 21});
  CHECK(saved.sizes("optimizer.master.narrow.bias") == Ints{1, 5});
}

TEST_CASE("a step that does not fit names the parameter and changes nothing") {
  Layers model{dense(2, 3, 1), dense(4, 2, 2)};
  const Layers good = model;
  optim::AdamW optimizer(model);
  const Parameters fresh = parameters_of(optimizer);
  const auto refusal = [&](Layers& own, const Layers& gradient) {
    return message_of<Error>([&] { optimizer.step(own, gradient); });
  };
  Layers other{good[0], dense(2, 4, 3)};
  Layers shorter{good[0]};
  Layers longer{good[0], good[1], good[0]};
  CHECK(refusal(model, other) ==
        "AdamW: the parameter 1.weight is [Row=4, Column=2], but its gradient is [Row=2, Column=4]");
  CHECK(refusal(model, shorter) == "AdamW: the list has 2 items, but its gradient has 1");
  CHECK(refusal(model, {good[0], Dense()}) == "AdamW: the layer has no weight: 1");
  CHECK(refusal(other, other) ==
        "AdamW: the parameter 1.weight has 2x4 elements, but had 4x2 when the optimiser was made");
  CHECK(refusal(shorter, shorter) == "AdamW: the model lacks the parameter 1.weight, for which the optimiser was made");
  CHECK(refusal(longer, longer) ==
        "AdamW: the model has the parameter 2.weight, which it lacked when the optimiser was made");
  CHECK_THROWS_AS(optim::add_to(model, other), ShapeError);
  optimizer.set_rate([](std::int64_t /*step*/) { return -1; });
  CHECK(refusal(model, good) == "Schedule: the rate of step 0 is -1, but must be finite and at least 0");
  CHECK((parameters_of(optimizer) == fresh));

  const TemporaryFile file("");
  save_parameters(file.path(), optim::AdamW(other));
  load_parameters(optimizer, file.path());
  CHECK(refusal(model, good) ==
        "AdamW: the loaded state first_moment.1.weight has 2x4 elements, but its parameter has 4x2");
  optimizer = {};
  CHECK(refusal(model, good) == "AdamW: the optimiser was made without a model");
  CHECK((parameters_of(model) == parameters_of(good)));

  Zoo<Host> animals = zoo(1);
  Zoo<Host> gradient = zoo(2);
  gradient.ragged = zeros(batch_of({3, 1, 2}));
  CHECK(message_of<ShapeError>([&] { optim::AdamW(animals).step(animals, gradient); }) ==
        "AdamW: the parameter ragged is [Batch=3, Time=3{3,0,2}], but its gradient is [Batch=3, Time=3{3,1,2}]");
}

TEST_CASE("bad options are named") {
  Layers model;
  const auto adam = [&](const optim::AdamWOptions& options) {
    return message_of<Error>([&] { optim::AdamW(model, options).steps(); });
  };
  const auto sgd = [&](const optim::SgdOptions& options) {
    return message_of<Error>([&] { optim::Sgd(model, options).steps(); });
  };
  CHECK(adam({0.1, 1}) == "AdamW: beta1 is 1, but must be at least 0 and below 1");
  CHECK(adam({0.1, 0.9, -0.5}) == "AdamW: beta2 is -0.5, but must be at least 0 and below 1");
  CHECK(adam({0.1, 0.9, 0.9, 0}) == "AdamW: epsilon is 0, but must be finite and above 0");
  CHECK(adam({0.1, 0.9, 0.9, 1, inf}) == "AdamW: weight_decay is inf, but must be finite and at least 0");
  CHECK(sgd({0.1, -1}) == "Sgd: momentum is -1, but must be finite and at least 0");
  CHECK(sgd({0.1, 0, true}) == "Sgd: momentum is 0, but must be above 0 for nesterov");
  CHECK_THROWS_WITH(optim::Schedule{junk}, "Schedule: the rate is nan, but must be finite and at least 0");
  CHECK_THROWS_WITH(clip_by_global_norm(model, -1), "clip_by_global_norm: the limit is -1, but must be at least 0");
  CHECK_THROWS_WITH(optim::scale(model, inf), "scale: the factor is inf, but must be finite");
  CHECK_THROWS_WITH(optim::warmup_cosine(1, 10, 9), "warmup_cosine: total_steps is 9, but must be at least 10");
  CHECK_THROWS_WITH(optim::warmup_inverse_sqrt(1, 0), "warmup_inverse_sqrt: warmup_steps is 0, but must be at least 1");
  CHECK_THROWS_WITH(optim::step_decay(1, 0, 0.5), "step_decay: period is 0, but must be at least 1");
}

TEST_CASE("schedules give their rates") {
  const auto gives = [](const optim::Schedule& schedule, const Values& expected) {
    Values rates;
    while (rates.size() < expected.size()) rates.push_back(schedule(static_cast<std::int64_t>(rates.size())));
    return are_close(rates, expected, 1e-12);
  };
  CHECK(gives(0.5, {0.5, 0.5}));
  CHECK(gives(optim::warmup_cosine(10, 2, 5, 2), {5, 10, 10, 8, 4, 2, 2}));
  CHECK(gives(optim::warmup_cosine(10, 0, 2), {10, 5, 0, 0}));
  CHECK(gives(optim::warmup_cosine(10, 2, 2, 1), {5, 10, 1}));
  CHECK(gives(optim::warmup_linear(10, 2, 6, 2), {5, 10, 10, 8, 6, 4, 2, 2}));
  CHECK(gives(optim::warmup_constant(3, 3), {1, 2, 3, 3}));
  CHECK(gives(optim::warmup_inverse_sqrt(6, 2), {3, 6, std::sqrt(24), std::sqrt(18)}));
  CHECK(gives(optim::step_decay(8, 2, 0.5), {8, 8, 4, 4, 2}));
}

}  // namespace optim_test

TEST_SUITE_END();

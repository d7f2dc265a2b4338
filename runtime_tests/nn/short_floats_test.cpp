#include <axial/nn.hpp>
#include <cmath>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("layers in 16 bits");

namespace {

struct Unit : Static<1> {};

/// A layer with one input and one unit, whose gates depend on the input alone.
template <class Layer, class T, class In = Channel>
Layer layer_with(const Floats& weights, const Floats& input_biases, const Floats& hidden_biases) {
  using Gates = typename Layer::Gates;
  const Shape<Gates> gates{};
  return {{cast<T>(from_values(Shape<Gates, In>{Size<In>{1}}, weights)), cast<T>(from_values(gates, input_biases))},
          {zeros<T>(Shape<Gates, Unit>{}), cast<T>(from_values(gates, hidden_biases))}};
}

template <class T>
auto steady_frames(std::int64_t steps, float value) {
  return cast<T>(full(Shape<Batch, Time, Channel>{batch_of({steps}), Size<Channel>{1}}, value));
}

template <class X>
double first_of(const X& x) {
  return to_vector(cast<float>(x)).at(0);
}

double logistic(double x) { return 1 / (1 + std::exp(-x)); }

}  // namespace

TEST_CASE_TEMPLATE("a state keeps updates that are too small for 16 bits", T, Half, BFloat16) {
  const auto x = steady_frames<T>(1000, 1);
  const auto start = ones<T>(Shape<Unit>{});
  // Each step keeps all but 0.00012 of the state.
  const double kept = std::pow(logistic(9), 1000);
  const auto gru = layer_with<nn::Gru<Channel, Unit, T>, T>({0, 9, 0}, {0, 0, 0}, {0, 0, 0});
  CHECK(first_of(gru(x, start).state) == doctest::Approx(kept).epsilon(0.002));
  const auto lstm = layer_with<nn::Lstm<Channel, Unit, T>, T>({0, 9, 0, 0}, {0, 0, 0, 0}, {0, 0, 0, 0});
  CHECK(first_of(lstm(x, nn::LstmState{start, start}).state.cell) == doctest::Approx(kept).epsilon(0.002));
}

TEST_CASE("the gates are added before they are rounded") {
  // The input's gate is 65,536.5, beyond the largest Half.
  using Layer = nn::Rnn<Channel, Unit, Half>;
  const Layer rnn(
      {full<Half>(Shape<Layer::Gates, Channel>{Size<Channel>{1}}, 256), full<Half>(Shape<Layer::Gates>{}, 0.5)},
      nn::Linear<Unit, Layer::Gates, Half>(full<Half>(Shape<Layer::Gates, Unit>{}, -256)));
  CHECK(first_of(rnn(steady_frames<Half>(1, 256), full<Half>(Shape<Unit>{}, 256)).outputs) ==
        doctest::Approx(std::tanh(0.5)).epsilon(0.001));
}

TEST_CASE("a stack does not round what one layer gives the next") {
  using First = nn::ReluRnn<Channel, Unit, BFloat16>;
  const nn::Stacked<First> stack(layer_with<First, BFloat16>({1}, {0.25}, {0}),
                                 {layer_with<nn::Stacked<First>::Upper, BFloat16, Unit>({1}, {-256}, {0})});
  const auto result = stack(steady_frames<BFloat16>(2, 256));
  CHECK(first_of(result.outputs) == 0.25);
  CHECK(first_of(result.state.at(0)) == 256);
}

TEST_CASE_TEMPLATE("a linear layer rounds once, after a long sum, its bias and its activation", T, Half, BFloat16) {
  // The partial sums reach 2,560,000, and cancel.
  Floats weights(20'001, 256);
  std::fill(weights.begin() + 10'001, weights.end(), -256.F);
  weights[0] = 0.25;
  const Shape<Unit, Row> shape{rows(20'001)};
  const nn::Linear<Row, Unit, T> layer(cast<T>(from_values(shape, weights)), ones<T>(Shape<Unit>{}));
  for (const std::int64_t count : {1, 40}) {
    const auto x = ones<T>(Shape<Column, Row>{grid(20'001, count)});
    CHECK(first_of(layer(x, nn::Activation::relu)) == 1.25);
  }
}

TEST_SUITE_END();

#include <axial/reflect.hpp>

#include "support/cuda/compare.cuh"

TEST_SUITE_BEGIN("recurrent");

TEST_CASE("a state in 16 bits keeps small updates on the GPU") {
  using Layer = nn::Gru<Heads, Heads, BFloat16>;
  using Map = nn::Linear<Heads, Layer::Gates, BFloat16>;
  const auto weight = zeros<BFloat16>(Shape<Layer::Gates, Heads>{});
  const Layer layer(Map(weight, cast<BFloat16>(from_values(Shape<Layer::Gates>{}, {0, 0, 7, 7, 0, 0}))), Map(weight));
  const auto x = zeros<BFloat16, Cuda>(Shape<Batch, Time, Heads>{batch_of({100})});
  const auto state = to<Cuda>(layer)(x, ones<BFloat16, Cuda>(Shape<Heads>{})).state;
  // Each of the 100 steps keeps sigmoid(7) of it.
  CHECK(static_cast<float>(to_vector(state).at(0)) == doctest::Approx(0.9129).epsilon(0.002));
}

TEST_SUITE_END();

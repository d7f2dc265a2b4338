// The examples of docs/gradients.md.
#include <axial/grad.hpp>
#include <cmath>

#include "manual.hpp"

namespace manual::gradients {

template <class Space>
struct Tagger {
  using Layer = nn::Linear<Hidden, Vocab, float, Space>;
  using Gain = Tensor<float, Space, Hidden>;
  BOOST_HANA_DEFINE_STRUCT(Tagger, (Gain, gain), (Layer, layer));

  template <class X>
  auto operator()(const X& frames) const {
    return layer(rms_norm<Hidden>(frames, gain));
  }
};

TEST_CASE_FIXTURE(Start, "gradients.md: functions") {
  const auto energy = [](const auto& y) { return sum<Batch, Time>(y * y); };
  Data<Batch, Time> slope = grad(energy, seq);  // [[2, 4, 6], [8, 10, 0]]
  CHECK(value_text(slope) == "[[2, 4, 6], [8, 10, 0]]");

  const auto cube = with_derivatives([](float v) { return v * v * v; }, [](float v) { return 3 * v * v; });
  const auto cubes = [&](const auto& y) { return sum<Batch, Time>(map_elements(cube, y)); };
  Data<Batch, Time> squares = grad(cubes, seq);  // [[3, 12, 27], [48, 75, 0]]
  CHECK(value_text(squares) == "[[3, 12, 27], [48, 75, 0]]");

  const auto rounded = custom_gradient([](const auto& y) { return round(y); },
                                       [](const auto& adjoint, const auto& /*y*/) { return adjoint; });
  const auto straight = [&](const auto& y) { return sum<Batch, Time>(rounded(y / 2)); };
  Data<Batch, Time> through = grad(straight, seq);  // [[0.5, 0.5, 0.5], [0.5, 0.5, 0]]
  CHECK(value_text(through) == "[[0.5, 0.5, 0.5], [0.5, 0.5, 0]]");
}

TEST_CASE_FIXTURE(Start, "gradients.md: a model") {
  const Tagger<Host> tagger{ones(Shape<Hidden>{}), Tagger<Host>::Layer(zeros(Shape<Hidden, Vocab>{}))};
  const auto labels = zeros<Index<Vocab>>(batch);

  const auto loss = [](const auto& model, const auto& frames, const auto& tags) {
    return cross_entropy(model(frames), tags);
  };
  auto [value, gradient] = value_and_grad(loss, tagger, x, labels);
  static_assert(std::is_same_v<decltype(gradient), Tagger<Host>>);

  const float found = item(value);
  const auto bias = gradient.layer.bias();
  CHECK(found == doctest::Approx(std::log(4)));
  CHECK(value_text(bias) == "[-0.75, 0.25, 0.25, 0.25]");

  const auto thrifty = [](const auto& model, const auto& frames, const auto& tags) {
    return cross_entropy(checkpoint(model, frames), tags);
  };
  CHECK(value_text(grad(thrifty, tagger, x, labels).layer.bias()) == value_text(bias));
}

}  // namespace manual::gradients

// Attention, layer norm, an LSTM and a convolution with their backward passes. The result is weighted and summed to one
// number.
#include <axial/grad.hpp>
#include <cmath>

#include "python.hpp"

namespace bench {
namespace {

using namespace axial;

struct Heads : Dynamic {};
struct Depth : Dynamic {};
struct Line : Dynamic {};
using Key = Prime<Time>;

template <class Space>
struct Projections {
  BOOST_HANA_DEFINE_STRUCT(Projections, (Tensor<float, Space, Batch, Time, Heads, Depth>, q),
                           (Tensor<float, Space, Batch, Key, Heads, Depth>, k),
                           (Tensor<float, Space, Batch, Key, Heads, Depth>, v));
};

template <class Space>
struct Normed {
  BOOST_HANA_DEFINE_STRUCT(Normed, (Tensor<float, Space, Line, Depth>, x), (Tensor<float, Space, Depth>, gain),
                           (Tensor<float, Space, Depth>, shift));
};

struct Units : Static<256> {};
struct Maps : Static<64> {};
struct NewMaps : Static<64> {};
struct Height : Dynamic {};
struct Width : Dynamic {};
struct TapRow : Static<3> {};
struct TapColumn : Static<3> {};

template <class Space>
struct Recurrence {
  BOOST_HANA_DEFINE_STRUCT(Recurrence, (Tensor<float, Space, Batch, Time, Feature<256>>, x),
                           (nn::Lstm<Feature<256>, Units, float, Space>, layer));
};

template <class Space>
struct Filtered {
  BOOST_HANA_DEFINE_STRUCT(Filtered, (Tensor<float, Space, Batch, Height, Width, Maps>, x),
                           (Tensor<float, Space, TapRow, TapColumn, Maps, NewMaps>, taps));
};

/// Checks the gradient of a `field` against the change of `f` along it.
template <class F, class Model, class Field, class Weights>
void check_slope(const F& f, const Model& model, Field Model::*field, const Weights& weights) {
  const Field gradient = grad(f, model, weights).*field;
  double squares = 0;
  for (const double entry : to_vector(gradient)) squares += entry * entry;
  const auto value_at = [&](float step) {
    Model moved = model;
    moved.*field += gradient * step;
    return double{item(f(moved, weights))};
  };
  const auto step = static_cast<float>(0.5 / std::sqrt(squares));
  check("Axial", {static_cast<float>((value_at(step) - value_at(-step)) / (2 * step * squares))}, {1}, 0.02);
}

Case attention_case(const std::string& name, const std::vector<std::int64_t>& lengths, std::int64_t heads,
                    std::int64_t depth, bool is_causal) {
  const std::string kind = is_causal ? "causal" : "plain";
  const auto prepare = [=](int threads) {
    const Shape<Batch, Time, Heads, Depth> shape{Size<Batch>{lengths.size()}, Lengths<Time>{lengths},
                                                 Size<Heads>{heads}, Size<Depth>{depth}};
    const Projections<Host> x{random_normal(shape, 1), rename<Time, Key>(random_normal(shape, 2)),
                              rename<Time, Key>(random_normal(shape, 3))};
    const auto weights = random_normal(shape, 4);
    const auto f = [is_causal](const auto& p, const auto& w) {
      const auto y =
          is_causal ? attention<Key, Depth>(p.q, p.k, p.v, causal<Time>) : attention<Key, Depth>(p.q, p.k, p.v);
      return sum<Batch, Time>(dot<Heads, Depth>(y, w));
    };
    for (const auto field : {&Projections<Host>::k, &Projections<Host>::v}) check_slope(f, x, field, weights);
    check_slope(f, x, &Projections<Host>::q, weights);
    std::vector sides{side("Axial", [=] { use(grad(f, x, weights)); })};
    std::string request = "attention gradient\t" + std::to_string(heads) + '\t' + std::to_string(depth) + '\t' + kind;
    for (const std::int64_t length : lengths) request += '\t' + std::to_string(length);
    add_python_sides(sides, threads, request);
    return sides;
  };
  return {"gradient of " + kind + " attention, " + name + ", " + std::to_string(heads) + 'x' + std::to_string(depth),
          prepare,
          {{"best", 1}}};
}

Case layer_norm_case(std::int64_t rows, std::int64_t columns) {
  const auto prepare = [=](int threads) {
    const Shape<Line, Depth> shape{Size<Line>{rows}, Size<Depth>{columns}};
    const Normed<Host> x{random_normal(shape, 1), random_normal(Shape<Depth>{shape}, 2),
                         random_normal(Shape<Depth>{shape}, 3)};
    const auto weights = random_normal(shape, 4);
    const auto f = [](const auto& p, const auto& w) {
      return dot<Line, Depth>(layer_norm<Depth>(p.x, p.gain, p.shift), w);
    };
    for (const auto field : {&Normed<Host>::gain, &Normed<Host>::shift}) check_slope(f, x, field, weights);
    check_slope(f, x, &Normed<Host>::x, weights);
    std::vector sides{side("Axial", [=] { use(grad(f, x, weights)); })};
    add_python_sides(sides, threads, "layer norm gradient\t" + std::to_string(rows) + '\t' + std::to_string(columns));
    return sides;
  };
  return {"gradient of layer norm " + std::to_string(rows) + 'x' + std::to_string(columns), prepare, {{"best", 1}}};
}

Case lstm_case(std::int64_t sequences, std::int64_t frames) {
  const auto prepare = [=](int threads) {
    const Shape<Batch, Time> batch{Size<Batch>{sequences}, Size<Time>{frames}};
    Recurrence<Host> x;
    randomize_parameters(x, 1, 0.05, batch);
    const auto weights = random_normal(Shape<Batch, Time, Units>{batch}, 2);
    const auto f = [](const auto& p, const auto& w) { return dot<Batch, Time, Units>(p.layer(p.x).outputs, w); };
    check_slope(f, x, &Recurrence<Host>::x, weights);
    std::vector sides{side("Axial", [=] { use(grad(f, x, weights)); })};
    add_python_sides(sides, threads, "lstm gradient\t" + std::to_string(sequences) + '\t' + std::to_string(frames));
    return sides;
  };
  return {"gradient of an LSTM of 256, " + std::to_string(sequences) + " of " + std::to_string(frames),
          prepare,
          {{"best", 1}}};
}

Case conv_case(std::int64_t images, std::int64_t side_length) {
  const auto prepare = [=](int threads) {
    const Shape<Batch, Height, Width> pixels{Size<Batch>{images}, Size<Height>{side_length}, Size<Width>{side_length}};
    Filtered<Host> x;
    randomize_parameters(x, 1, 0.1, pixels);
    const auto weights = random_normal(Shape<Batch, Height, Width, NewMaps>{pixels}, 2);
    const auto f = [](const auto& p, const auto& w) {
      return dot<Batch, Height, Width, NewMaps>(
          conv<Maps, SlidingSame<Height, TapRow>, SlidingSame<Width, TapColumn>>(p.x, p.taps), w);
    };
    check_slope(f, x, &Filtered<Host>::x, weights);
    check_slope(f, x, &Filtered<Host>::taps, weights);
    std::vector sides{side("Axial", [=] { use(grad(f, x, weights)); })};
    add_python_sides(sides, threads, "conv gradient\t" + std::to_string(images) + '\t' + std::to_string(side_length));
    return sides;
  };
  return {"gradient of a 3x3 convolution of 64, " + std::to_string(images) + " of " + std::to_string(side_length) +
              'x' + std::to_string(side_length),
          prepare,
          {{"best", 1}}};
}

}  // namespace

void add_gradients(Cases& cases) {
  std::vector<std::int64_t> words(256);
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = static_cast<std::int64_t>(2 + i % 7 + i % 9);
  cases.push_back(attention_case("256 of 2 to 16", words, 4, 32, false));
  cases.push_back(attention_case("256 of 8", std::vector<std::int64_t>(256, 8), 4, 32, true));
  cases.push_back(attention_case("2 of 512", {512, 512}, 4, 64, false));
  cases.push_back(attention_case("1 of 2048", {2048}, 1, 64, true));
  cases.push_back(layer_norm_case(2048, 128));
  cases.push_back(layer_norm_case(4096, 768));
  cases.push_back(lstm_case(32, 50));
  cases.push_back(conv_case(16, 32));
}

}  // namespace bench

#include <axial/graph.hpp>
#include <axial/reflect.hpp>

#include "mirror.hpp"
#include "support/reference.hpp"
#include "support/temporary_file.hpp"

TEST_SUITE_BEGIN("prepared_conv");

namespace prepared {

using Halving = Sliding<Time, Depth, 2, SamePadding>;
using Square = nn::SlidingWindows<SlidingSame<Time, Depth>, SlidingSame<Column, Prime<Depth>>>;

template <class Space>
struct Model {
  BOOST_HANA_DEFINE_STRUCT(Model, (nn::PreparedConv<Heads, Heads, Halving, float, Space>, layer));
};

/// The first channel is the sum of its own window, and the second takes the first from the other.
Model<Host> literal_model() {
  return {{from_values(Shape<Heads, Prime<Heads>, Depth>{}, {1, 1, 1, 0, 0, 0, 0, -1, 0, 0, 1, 0}),
           from_values(Shape<Heads>{}, {100, 0})}};
}

const Data<Batch, Heads, Time> frames =
    from_values(Shape<Batch, Heads, Time>{batch_of({3, 1})}, {1, 2, 3, 5, 0, 1, 4, junk, junk, 6, junk, junk});

TEST_CASE("a prepared convolution puts the channels last, and applies its activation") {
  const auto layer = literal_model().layer;
  const Data<Batch, Halving::Out, Heads> y = layer(frames);
  CHECK(to_vector(y) == Floats{103, 4, 105, -2, 104, 2, 0, 0});
  CHECK(to_vector(layer(copy_move_axis<Heads, 2>(frames), nn::Activation::relu)) ==
        Floats{103, 4, 105, 0, 104, 2, 0, 0});
  const nn::PreparedConv<Heads, Heads, Halving, Half> halves(cast<Half>(layer.weight()));
  CHECK(to_vector(cast<float>(halves(cast<Half>(frames)))) == Floats{3, 4, 5, -2, 4, 2, 0, 0});
}

TEST_CASE("Winograd's algorithm agrees with conv, and gives an image the same result alone and in a batch") {
  const Shape<Batch, Time, Column, Channel> shape{batch_of({25, 0, 4}), Size<Column>{9}, Size<Channel>{33}};
  const auto x = sample(shape, 1);
  const auto weight = random_normal(Shape<Row, Channel, Depth, Prime<Depth>>{shape, Size<Row>{131}}, 2) / 16;
  const auto bias = random_normal(rows(131), 3);
  const nn::PreparedConv<Channel, Row, Square> layer(weight, bias);
  const auto y = layer(x, nn::Activation::tanh);
  const auto expected =
      tanh(conv<Channel, SlidingSame<Time, Depth>, SlidingSame<Column, Prime<Depth>>>(x, weight, bias));
  CHECK(item(max<AllAxes>(abs(y - expected))) < 1e-5);
  const Floats alone = to_vector(layer(slice<Batch>(x, 2, 3), nn::Activation::tanh));
  CHECK(alone == to_vector(slice<Batch>(y, 2, 3)));
  const ThreadLimit one(1);
  CHECK(to_vector(layer(x, nn::Activation::tanh)) == to_vector(y));
}

TEST_CASE("a prepared convolution takes sizes of 0") {
  const auto convolve = [](const Ints& lengths, std::int64_t inputs, std::int64_t outputs) {
    const Shape<Row, Channel, Depth> sizes{Size<Row>{outputs}, Size<Channel>{inputs}};
    const nn::PreparedConv<Channel, Row, Halving> layer(ones(sizes), full(rows(outputs), 7));
    return to_vector(layer(ones(Shape<Batch, Time, Channel>{batch_of(lengths), sizes})));
  };
  CHECK(convolve({}, 2, 2).empty());
  CHECK(convolve({0}, 2, 2).empty());
  CHECK(convolve({2}, 2, 0).empty());
  CHECK(convolve({2}, 0, 2) == Floats{7, 7});
}

TEST_CASE("a prepared convolution checks its sizes, and keeps a weight of its own") {
  using Layer = nn::PreparedConv<Channel, Heads, Halving>;
  auto weight = ones(Shape<Depth, Channel, Heads>{Size<Channel>{2}});
  const Layer layer(weight);
  weight *= 2;
  CHECK(to_vector(layer.weight()) == Floats(12, 1));
  const auto x = zeros(Shape<Batch, Time, Channel>{batch_of({2}), Size<Channel>{3}});
  CHECK(message_of<ShapeError>([&] { layer(x); }) ==
        "PreparedConv: the sizes of Channel differ: 3 in the input and 2 in the weight");
  CHECK(message_of<Error>([&] { Layer()(x); }) == "PreparedConv: the layer has no weight");
}

TEST_CASE("a prepared convolution is saved, loaded, moved to another space and drawn") {
  const TemporaryFile file("");
  save_parameters(file.path(), literal_model());
  const auto model = load_parameters<Model<Host>>(file.path());
  CHECK(parameter_count(model) == 14);
  CHECK(to_vector(to<Host>(to<Mirror>(model).layer(to<Mirror>(frames), nn::Activation::relu))) ==
        Floats{103, 4, 105, 0, 104, 2, 0, 0});

  const Graph graph;
  Model<Trace> traced{};
  declare_parameters(traced);
  traced.layer(placeholder("x", Shape<Batch, Time, Heads>{frames.shape()}), nn::Activation::relu);
  for (const char* part : {"conv", "relu"}) CHECK(graph.dot().find(part) != std::string::npos);
  CHECK(graph.dot().find("view") == std::string::npos);
}

}  // namespace prepared

TEST_SUITE_END();

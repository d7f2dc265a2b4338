// Ragged batches, with NaN in their padding, against the results that make_expected.py stored.
#include <axial/io.hpp>
#include <axial/nn.hpp>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("pytorch");

namespace pytorch {

struct Out : Static<5> {};
struct Three : Static<3> {};
struct Two : Static<2> {};
struct Down : Ragged<Batch> {};
struct Across : Ragged<Batch> {};

const SafeTensors& file() {
  static const SafeTensors stored(AXIAL_TESTS "/conformance/pytorch/expected.safetensors");
  return stored;
}

template <class... Axes>
Data<Axes...> stored(const std::string& name) {
  return file().load<Data<Axes...>>(name);
}

Data<Batch, Time, Hidden> frames() {
  return poisoned(file().load<Data<Batch, Time, Hidden>>("frames", Shape<Batch, Time, Hidden>{batch_of({4, 9, 1, 7})}),
                  junk);
}

Data<Batch, Channel, Down, Across> pixels() {
  return poisoned(file().load<Data<Batch, Channel, Down, Across>>(
                      "pixels", {Size<Batch>{2}, Size<Channel>{16}, Lengths<Down>{7, 4}, Lengths<Across>{5, 8}}),
                  junk);
}

/// Whether `x` has the stored elements, and zeros exactly where they have their padding.
template <class X>
bool matches(const X& x, const std::string& name) {
  const Floats found = to_vector(x);
  const Floats expected = to_vector(stored<Row>(name));
  return std::equal(found.begin(), found.end(), expected.begin(), expected.end(),
                    [](float a, float b) { return reference::is_close(a, b, 1e-5); });
}

template <class Layer, class In>
Layer layer_of(const std::string& kind, const std::string& suffix) {
  using Gates = typename Layer::Gates;
  return {{stored<Gates, In>(kind + ".weight_ih_" + suffix), stored<Gates>(kind + ".bias_ih_" + suffix)},
          {stored<Gates, Out>(kind + ".weight_hh_" + suffix), stored<Gates>(kind + ".bias_hh_" + suffix)}};
}

TEST_CASE("convolutions of sequences") {
  const auto x = frames().copy_as_batch_feature_major();
  const auto w = stored<Out, Hidden, Three>("w");
  CHECK(matches(conv<Hidden, Sliding<Time, Three, 2, SamePadding, 2>>(x, w, stored<Out>("b")), "conv"));
  CHECK(
      matches(conv_transpose<Hidden, Sliding<Time, Three, 2, SamePadding>>(x, w, stored<Out>("b")), "conv.transposed"));
  CHECK(matches(conv<Depth, Sliding<Time, Three, 1, SamePadding>>(
                    split<Hidden, Heads, Depth>(x), split<Row, Heads, Two>(stored<Row, Depth, Three>("grouped"))),
                "conv.grouped"));
  CHECK(matches(conv<Sliding<Time, Three, 1, Padding<2, 0>>>(x, squeeze<Row>(stored<Hidden, Row, Three>("depthwise"))),
                "conv.depthwise"));
}

TEST_CASE("pools of sequences") {
  const auto x = frames().copy_as_batch_feature_major();
  using Window = Windowed<Time, 3, 2, SamePadding>;
  CHECK(matches(max_pool<Window>(x), "max"));
  CHECK(matches(avg_pool<Window>(x), "mean"));
  CHECK(matches(avg_pool<Window>(x, PoolCount::window), "mean.window"));
}

template <int Kernel, int Stride, int Pad>
void check_ceil_mode() {
  using Window = Windowed<Time, Kernel, Stride, CeilPadding<Pad, Pad>>;
  const auto x = frames().copy_as_batch_feature_major();
  const std::string name = "ceil." + std::to_string(Kernel) + "." + std::to_string(Stride);
  CAPTURE(name);
  CHECK(matches(max_pool<Window>(x), name + ".max"));
  CHECK(matches(avg_pool<Window>(x), name + ".mean"));
  CHECK(matches(avg_pool<Window>(x, PoolCount::window), name + ".window"));
}

TEST_CASE("pools with ceil_mode") {
  check_ceil_mode<2, 2, 1>();
  check_ceil_mode<3, 2, 1>();
  check_ceil_mode<2, 3, 0>();
  check_ceil_mode<5, 3, 1>();
  CHECK(matches(max_pool<Windowed<Time, 2, 3, CeilPadding<1, 1>, 2>>(frames().copy_as_batch_feature_major()),
                "ceil.dilated"));
  CHECK(matches(avg_pool<Windowed<Down, 3, 2, CeilPadding<1, 1>>, Windowed<Across, 2, 3, CeilPadding<0, 0>>>(
                    pixels(), PoolCount::window),
                "ceil.images"));
}

TEST_CASE("resizing, blurring and warping images") {
  const Data<Batch, Channel, Down, Across> x(slice<Channel>(pixels(), 0, 2));
  const auto resized = [&](auto method) { return resize(x, method, Size<Down>{5}, Size<Across>{11}); };
  CHECK(matches(resized(Bilinear{}), "bilinear"));
  CHECK(matches(resized(Bilinear{Grid::align_corners}), "bilinear.corners"));
  CHECK(matches(resized(Nearest{Grid::asymmetric, Rounding::down}), "nearest"));
  CHECK(matches(resized(Nearest{}), "nearest.exact"));
  CHECK(matches(gaussian_blur_2d<Down, Across>(x, 1.7, 2), "blur"));
  CHECK(matches(dense_image_warp<Down, Across>(x, full(Shape<>{}, 0.75), full(Shape<>{}, -1.5)), "warp"));
}

TEST_CASE("norms and positional encodings with other numbers than the defaults") {
  const auto x = frames();
  const auto gain = stored<Hidden>("gain");
  const auto shift = stored<Hidden>("shift");
  const auto packed = [](const Data<Batch, Time, Hidden>& y) { return copy_time_flattened(y); };
  CHECK(matches(stack<Row>(packed(layer_norm<Hidden>(x, gain, shift, 0.3)), packed(rms_norm<Hidden>(x, gain, 0.3)),
                           packed(l2_normalize<Hidden>(x, 1.2)), packed(batch_norm<Hidden>(x, gain, shift, 0.3)),
                           packed(batch_norm<Hidden>(x, shift, abs(gain), gain, shift, 0.3))),
                "norms"));
  CHECK(matches(get_positional_encoding<Hidden>(iota<Row>(rows(9)), 0.25, 64), "positions"));
}

TEST_CASE("images of different sizes, and a volume") {
  const auto x = pixels();
  const auto w = stored<Column, Channel, Three, Two>("w2");
  CHECK(matches(conv<Channel, Sliding<Down, Three, 2, SamePadding>, Sliding<Across, Two>>(x, w), "conv2"));
  CHECK(matches(conv_transpose<Channel, Sliding<Down, Three, 1, ValidPadding, 2>, Sliding<Across, Two, 2>>(x, w),
                "conv2.transposed"));
  CHECK(matches(max_pool<Windowed<Down, 2, 2>, Windowed<Across, 2, 2>>(x), "max2"));
  CHECK(matches(avg_pool<Windowed<Down, 3, 1, SamePadding>, Windowed<Across, 3, 2, SamePadding>>(x), "mean2"));
  CHECK(matches(conv<Hidden, Sliding<Row, Three, 1, SamePadding>, Sliding<Column, Two>, Sliding<Depth, Heads>>(
                    stored<Batch, Hidden, Row, Column, Depth>("voxels"), stored<Out, Hidden, Three, Two, Heads>("w3")),
                "conv3"));
}

TEST_CASE("recurrent layers, with and without a state") {
  const auto x = frames();
  const auto hidden = stored<Row, Batch, Out>("hidden");
  const auto plain = layer_of<nn::Rnn<Hidden, Out>, Hidden>("rnn", "l0")(x);
  CHECK(matches(plain.outputs, "rnn.outputs"));
  CHECK(matches(plain.state, "rnn.hidden"));
  CHECK(matches(
      layer_of<nn::ReluRnn<Hidden, Out>, Hidden>("relu", "l0").along<Time>(x, select(hidden, Index<Row>{0})).outputs,
      "relu.outputs"));

  const nn::Stacked<nn::Gru<Hidden, Out>> gru(layer_of<nn::Gru<Hidden, Out>, Hidden>("gru", "l0"),
                                              {layer_of<nn::Gru<Out, Out>, Out>("gru", "l1")});
  const auto [outputs, ends] = gru(x.copy_as_time_major(), unstack<Row>(slice<Row>(hidden, 0, 2)));
  CHECK(matches(outputs.copy_as_batch_major(), "gru.outputs"));
  CHECK(matches(stack<Row>(ends), "gru.hidden"));
  CHECK(message_of<ShapeError>([&] { gru(x.copy_as_time_major(), unstack<Row>(hidden)); }) ==
        "Stacked: the numbers of layers and states differ: 2 and 4");
}

TEST_CASE("a bidirectional LSTM of two layers") {
  using Both = Merged<Direction, Out>;
  using First = nn::Lstm<Hidden, Out>;
  using Second = nn::Lstm<Both, Out>;
  const nn::Stacked<nn::Bidirectional<First>> lstm(
      {layer_of<First, Hidden>("lstm", "l0"), layer_of<First, Hidden>("lstm", "l0_reverse")},
      {{layer_of<Second, Both>("lstm", "l1"), layer_of<Second, Both>("lstm", "l1_reverse")}});
  const auto parts = [](const char* name) {
    return unstack<Two>(split<Row, Two, Direction>(stored<Row, Batch, Out>(name)));
  };
  const auto hidden = parts("hidden");
  const auto cell = parts("cell");
  const auto result = lstm(frames(), std::vector{nn::LstmState{hidden[0], cell[0]}, nn::LstmState{hidden[1], cell[1]}});
  static_assert(std::is_same_v<decltype(result.outputs), Data<Batch, Time, Direction, Out>>);
  CHECK(matches(result.outputs, "lstm.outputs"));
  CHECK(matches(stack<Two>(result.state[0].hidden, result.state[1].hidden), "lstm.hidden"));
  CHECK(matches(stack<Two>(result.state[0].cell, result.state[1].cell), "lstm.cell"));
}

TEST_CASE("losses and batch statistics count the valid entries") {
  const auto x = frames();
  const auto y = cos(x);
  auto labels = full<Index<Hidden>>(Shape<Batch, Time>{x.shape()}, -9);
  int count = 0;
  for (const auto b : indices<Batch>(labels)) {
    for (const auto t : indices<Time>(labels, b)) labels(b, t) = Index<Hidden>{count++ * 5 % 6};
  }
  CHECK(matches(stack<Row>(mse(x, y.copy_as_time_major()), l1_loss(x, y), huber_loss(x, y, 0.7),
                           binary_log_loss(sigmoid(x), abs(y)), hinge_loss(x, labels, 0.5), cross_entropy(x, labels),
                           mean<AllAxes>(cross_entropy(x, labels, 0.2, per_entry)),
                           soft_cross_entropy<Hidden>(x, softmax<Hidden>(y))),
                "losses"));
  CHECK(matches(copy_time_flattened(smoothing_cross_entropy(x, labels, 0.9)), "smoothed"));
  CHECK(matches(copy_time_flattened(batch_norm<Hidden>(x, stored<Hidden>("gain"), stored<Hidden>("shift"))),
                "batch_norm"));
}

}  // namespace pytorch

TEST_SUITE_END();

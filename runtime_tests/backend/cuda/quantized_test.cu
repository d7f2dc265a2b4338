// The references are the host's decoding, and its `dot` of the decoded weight.
#include "support/cuda/compare.cuh"

TEST_SUITE_BEGIN("quantized");

namespace {

template <class Space>
using Quantized = nn::QuantizedLinear<Channel, Column, Space>;

/// Any bytes are blocks of some format. With the seventh bit clear, every `Half` among them is finite and below 2.
std::vector<std::uint8_t> some_blocks(const detail::kernels::WeightFormatInfo& info, std::int64_t values) {
  std::vector<std::uint8_t> bytes(static_cast<std::size_t>(values / info.block_values * info.block_bytes));
  std::uint32_t state = 1;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    state = state * 1664525 + 1013904223;
    bytes[i] = static_cast<std::uint8_t>(state >> 24 & (i % 2 == 1 ? 0xBF : 0xFF));
  }
  return bytes;
}

struct BothLayers {
  BothLayers(const detail::kernels::WeightFormatInfo& info, std::int64_t outputs, std::int64_t inputs)
      : shape{Size<Column>{outputs}, Size<Channel>{inputs}},
        blocks(some_blocks(info, outputs * inputs)),
        bias(sample(Shape<Column>{shape}, 3)),
        weight(Quantized<Host>(shape, blocks, info.format).weight()),
        layer(shape, blocks, to<Cuda>(bias), info.format) {}

  /// `on_device` has the values of `x`.
  template <class X, class OnDevice>
  std::string difference_for(const X& x, const OnDevice& on_device) const {
    // The terms are of any size, so an error counts against the sum of their magnitudes.
    const auto unit = dot<Channel>(abs(x), abs(weight)) + 1;
    const auto found = to<Host>(layer(on_device, nn::Activation::relu)) / unit;
    return first_difference(numbers_of(to_vector(found)),
                            numbers_of(to_vector(relu(dot<Channel>(x, weight) + bias) / unit)), 1e-6);
  }

  Shape<Column, Channel> shape;
  std::vector<std::uint8_t> blocks;
  Tensor<float, Host, Column> bias;
  Tensor<float, Host, Column, Channel> weight;
  Quantized<Cuda> layer;
};

const detail::kernels::WeightFormatInfo& bf16 = detail::kernels::info_of(nn::WeightFormat::bf16);
const detail::kernels::WeightFormatInfo& q4_0 = detail::kernels::info_of(nn::WeightFormat::q4_0);

}  // namespace

TEST_CASE("each format of weights keeps its bits, and multiplies one row, a few and many") {
  for (const auto& info : detail::kernels::weight_formats) {
    INFO(std::string(info.name));
    const BothLayers both(info, 6, 1280);
    CHECK(both.layer.blocks() == both.blocks);
    CHECK(to_vector(both.layer.weight()) == to_vector(both.weight));
    CHECK(to_vector(both.layer.bias()) == to_vector(both.bias));
    for (const Ints& lengths : {Ints{1}, Ints{7, 0, 4}, Ints{30, 9}}) {
      const auto x = frames(lengths, 1280);
      CHECK(both.difference_for(x, to<Cuda>(x)) == "");
    }
  }
}

TEST_CASE("a layer of narrow weights takes any sizes and storage order") {
  for (const int inputs : {0, 5, 24}) {
    for (const int outputs : {0, 3}) {
      const BothLayers both(bf16, outputs, inputs);
      CHECK(both.layer.blocks() == both.blocks);
      CHECK(to_vector(both.layer.weight()) == to_vector(both.weight));
      for (const Ints& lengths : {Ints{0}, Ints{2, 1}}) {
        const auto x = frames(lengths, inputs);
        CHECK(both.difference_for(x, to<Cuda>(x)) == "");
        CHECK(both.difference_for(x, to<Cuda>(copy_move_axis<Channel, 0>(x))) == "");
      }
    }
  }
}

TEST_CASE("a layer is quantised as on the host, and takes a bias of any float type") {
  const Shape<Column, Channel> shape{Size<Column>{11}, Size<Channel>{32}};
  const auto weight = sample<double>(shape, 1);
  const auto bias = sample<double>(Shape<Column>{shape}, 2);
  const Quantized<Cuda> layer(to<Cuda>(weight), to<Cuda>(bias), nn::WeightFormat::q8_0);
  CHECK(layer.blocks() == Quantized<Host>(weight, nn::WeightFormat::q8_0).blocks());
  CHECK(to_vector(layer.bias()) == to_vector(cast<float>(bias)));
}

TEST_CASE("a row's result does not depend on its batch mates") {
  for (const auto& info : {bf16, q4_0}) {
    const BothLayers both(info, 5, 2080);
    const auto x = sample(Shape<Row, Channel>{rows(19), Size<Channel>{2080}}, 1);
    const auto together = to<Host>(both.layer(to<Cuda>(x)));
    for (const int row : {0, 7, 18})
      CHECK(to_vector(both.layer(to<Cuda>(select<Row>(x, row)))) == to_vector(select<Row>(together, row)));
  }
}

TEST_CASE("a layer looks up its rows, and refuses an id that is no output") {
  auto ids = zeros<Index<Column>>(Shape<Batch, Time>{batch_of({3, 1})});
  const std::int64_t values[] = {4, 0, 2, 3, -7, 99};
  for (int i = 0; i < 6; ++i) ids.data()[i] = Index<Column>{values[i]};
  const BothLayers both(q4_0, 5, 64);
  CHECK(to_vector(both.layer.rows(to<Cuda>(ids))) == to_vector(gather(both.weight, ids)));
  const auto weight = sample<Half>(Shape<Column, Channel>{Size<Column>{5}, Size<Channel>{11}}, 1);
  CHECK_SAME(OF_AB(nn::Linear<Channel, Column, Half, space_t<decltype(a)>>(a).rows(b)), weight, ids);
  CHECK_SAME(OF_AB(nn::Linear<Channel, Column, float, space_t<decltype(a)>>(a).rows(b)), weight, ids);
  ids.data()[3] = Index<Column>{5};
  CHECK_THROWS_WITH_AS(both.layer.rows(to<Cuda>(ids)), doctest::Contains("5"), IndexError);
}

TEST_SUITE_END();

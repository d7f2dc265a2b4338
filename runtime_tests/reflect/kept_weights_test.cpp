// The formats in which loaded layers keep their weights, and the weights that they share.
#include <axial/graph.hpp>
#include <axial/reflect.hpp>

#include "mirror.hpp"
#include "support/gguf_bytes.hpp"
#include "support/reference.hpp"
#include "support/temporary_file.hpp"

TEST_SUITE_BEGIN("kept weights");

namespace {

using nn::WeightFormat;
using Blocked = nn::QuantizedLinear<Column, Row>;

template <class Space>
struct Decoder {
  BOOST_HANA_DEFINE_STRUCT(Decoder, (nn::QuantizedLinearWithoutBias<Column, Row, Space>, words),
                           (nn::QuantizedLinear<Column, Row, Space>, logits));
};

template <class Space>
struct FloatPair {
  BOOST_HANA_DEFINE_STRUCT(FloatPair, (nn::Linear<Column, Row, float, Space>, first),
                           (nn::LinearWithoutBias<Column, Row, float, Space>, second));
};

template <class Layer>
detail::SharedWeight packed_of(const Layer& layer) {
  return detail::LinearParts<Layer>::packed(layer);
}

template <class A, class B>
bool share_a_weight(const A& a, const B& b) {
  return packed_of(a).weight == packed_of(b).weight;
}

/// Rows of 32 values that Q8_0 holds exactly.
Data<Row, Column> whole_numbers(std::int64_t count) {
  Floats values(static_cast<std::size_t>(32 * count));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = i % 32 == 0 ? 127 : static_cast<float>(i % 101) - 50;
  return from_values(grid(count, 32), values);
}

const Naming tied_decoder{replacing({{"logits.weight", "words.weight"}})};

}  // namespace

TEST_CASE("a quantised layer takes the format of any kind of file") {
  const std::string blocks = gguf_bytes::q8_block(-16);
  const TemporaryFile gguf(
      gguf_bytes::file({}, {gguf_bytes::tensor("bias", {1}, 0), gguf_bytes::tensor("weight", {32, 1}, 8, 32)},
                       gguf_bytes::raw(3.F) + std::string(28, '\0') + blocks));
  const auto ready = load_parameters<Blocked>(gguf.path(), {}, WeightFormat::q4_0);
  CHECK(ready.format() == WeightFormat::q8_0);
  CHECK((ready.blocks() == std::vector<std::uint8_t>(blocks.begin(), blocks.end())));
  CHECK(to_vector(ready.bias()) == Floats{3});

  // It takes several slabs of rows.
  const auto weight = whole_numbers(5000);
  const TemporaryFile file("");
  const auto check_loads = [&](WeightFormat own) {
    for (const auto asked : {std::optional<WeightFormat>(), std::optional(WeightFormat::q8_0)}) {
      const auto layer = load_parameters<Blocked>(file.path(), {nullptr, {}, true}, asked);
      CHECK(layer.format() == asked.value_or(own));
      CHECK((to_vector(layer.weight()) == to_vector(weight)));
    }
  };
  save_safetensors(file.path(), {{"weight", cast<BFloat16>(weight)}});
  check_loads(WeightFormat::bf16);
  save_npz(file.path(), {{"weight", cast<Half>(weight)}});
  check_loads(WeightFormat::f16);
  save_npz(file.path(), {{"weight", cast<double>(weight)}}, Compression::deflate);
  check_loads(WeightFormat::f32);

  const TemporaryFile turned(std::string("\x93NUMPY\1\0\x38\0", 10) +
                             "{'descr': '<f4', 'fortran_order': True, 'shape': (2, 2)}" +
                             gguf_bytes::raw(1.F, 2.F, 3.F, 4.F));
  CHECK(to_vector(detail::NpyFile(turned.path()).load<Blocked>("").weight()) == Floats{1, 3, 2, 4});
}

TEST_CASE("a weight that cannot be quantised stays as it is, or is named") {
  const TemporaryFile file("");
  save_safetensors(file.path(), {{"odd", ones<Half>(grid(2, 40))}, {"wild", full(grid(1, 32), inf)}});
  const SafeTensors saved(file.path());
  CHECK(saved.load<Blocked>("odd", WeightFormat::q4_0).format() == WeightFormat::f16);
  CHECK(message_of<Error>([&] {
          saved.load<Blocked>("wild", WeightFormat::q4_0);
        }).find(file.path() + ": tensor \"wild\": ") == 0);
  CHECK_THROWS_WITH_AS(load_parameters<Blocked>(saved, {}, WeightFormat::q4_k),
                       doctest::Contains("cannot quantise to q4_k"), Error);
}

TEST_CASE("saving and moving a quantised layer change no bit") {
  const TemporaryFile file("");
  for (const auto& info : detail::kernels::weight_formats) {
    // No float in these bytes is NaN.
    std::vector<std::uint8_t> blocks(static_cast<std::size_t>(bytes_of(info.format, 3 * 256)));
    for (std::size_t i = 0; i < blocks.size(); ++i) blocks[i] = static_cast<std::uint8_t>(i * 37 % 251 & 0xBF);
    const Decoder<Host> model{{grid(3, 256), blocks, info.format},
                              {grid(3, 256), blocks, line({1, 2, 3}), info.format}};
    save_parameters(file.path(), to<Mirror>(model));
    const auto back = to<Host>(load_parameters<Decoder<Mirror>>(file.path()));
    CHECK(back.logits.format() == info.format);
    CHECK((back.words.blocks() == blocks && back.logits.blocks() == blocks));
    CHECK(to_vector(back.logits.bias()) == Floats{1, 2, 3});
    std::ostringstream bytes;
    bytes << std::ifstream(file.path()).rdbuf();
    CHECK(bytes.str().find(is_quantized(info.format) ? R"("axial.format":"2")" : R"("axial.format":"1")") !=
          std::string::npos);
  }
  CHECK_THROWS_WITH_AS(save_parameters(file.path(), Decoder<Host>{}), "QuantizedLinear: the layer has no weight: words",
                       Error);
}

TEST_CASE("a file of format 2 opens whole") {
  const SafeTensors file(AXIAL_TESTS "/io/formats/2.safetensors");
  CHECK(file.metadata() == Metadata{{"note", "kept"}});
  CHECK(file.sizes("words.weight") == Ints{2, 32});
  CHECK(to_vector(file.load<Data<Row, Column>>("words.weight")) == to_vector(whole_numbers(2)));
  CHECK_THROWS_AS((file.load<Data<Column, Row>>("words.weight")), ShapeError);
  const auto model = load_parameters<Decoder<Host>>(file);
  CHECK(model.words.format() == WeightFormat::q8_0);
  CHECK(model.logits.format() == WeightFormat::q4_0);
  CHECK(to_vector(model.logits.weight()) == Floats(32, -8));
  CHECK(to_vector(model.logits.bias()) == Floats{5});
}

TEST_CASE("quantised layers are listed, filled and declared") {
  Decoder<Host> model;
  randomize_parameters(model, 1, 1, grid(2, 32), WeightFormat::q4_0);
  model.logits = {};
  randomize_parameters(model, 2, 1, grid(2, 32));
  CHECK(parameter_count(model) == 130);
  CHECK(parameter_table(model) ==
        "parameter      shape                   count\n"
        "words.weight   q4_0[Row=2, Column=32]     64\n"
        "logits.weight  f32[Row=2, Column=32]      64\n"
        "logits.bias    float[Row=2]                2\n"
        "total                                    130\n");
  std::vector<Floats> seen;
  for_each_parameter(model, [&](const std::string& /*path*/, const auto& x) { seen.push_back(to_vector(x)); });
  CHECK(seen.at(0) == to_vector(model.words.weight()));
  randomize_parameters(model, 3, 1, grid(2, 33));
  CHECK(model.words.format() == WeightFormat::f32);

  const Graph graph;
  Decoder<Trace> declared;
  declare_parameters(declared, grid(2, 33));
  for (const auto& traced : {declared, to<Trace>(model)}) {
    CHECK(parameter_table(traced) == parameter_table(model));
    traced.logits(placeholder("x", Shape<Column>{Size<Column>{33}}));
  }
  CHECK(graph.totals().parameters == 2 * (66 + 2));
}

TEST_CASE("a float layer keeps the 16 bits of its file, with the same results") {
  const auto narrow = cast<BFloat16>(random_normal(grid(70, 150), 1));
  const auto bias = random_normal(rows(70), 2);
  const TemporaryFile file("");
  save_safetensors(file.path(), {{"weight", narrow}, {"bias", bias}});
  const nn::Linear<Column, Row> wide(cast<float>(narrow), bias);
  const auto loaded = load_parameters<nn::Linear<Column, Row>>(file.path());
  for (const auto& layer : {loaded, to<Host>(to<Mirror>(loaded))}) {
    CHECK(packed_of(layer).format == WeightFormat::bf16);
    for (const std::int64_t count : {1, 50}) {
      const auto x = random_normal(Shape<Batch, Column>{Size<Batch>{count}, Size<Column>{150}}, 3);
      CHECK((to_vector(layer(x)) == to_vector(wide(x))));
    }
  }
}

TEST_CASE("a recurrent layer keeps the 16 bits of its file") {
  using Layer = nn::Gru<Depth, Heads>;
  nn::Gru<Depth, Heads, Half> halves;
  randomize_parameters(halves, 1, 1);
  const TemporaryFile file("");
  save_parameters(file.path(), halves);
  const auto loaded = load_parameters<Layer>(file.path());
  save_parameters(file.path(), loaded);
  const auto wide = load_parameters<Layer>(file.path());
  CHECK(packed_of(loaded.hidden()).format == WeightFormat::f16);
  CHECK(packed_of(wide.hidden()).format == WeightFormat::f32);
  const auto x = random_normal(Shape<Batch, Time, Depth>{batch_of({3, 1})}, 2);
  CHECK(to_vector(loaded(x).outputs) == to_vector(wide(x).outputs));
}

TEST_CASE("a convolution keeps the 16 bits of its file, and may be tied") {
  using Layer = nn::PreparedConv<Heads, Channel, Sliding<Row, Depth>>;
  const auto narrow = cast<Half>(random_normal(Shape<Channel, Heads, Depth>{Size<Channel>{20}}, 1));
  const auto bias = random_normal(Shape<Channel>{Size<Channel>{20}}, 2);
  const TemporaryFile file("");
  save_safetensors(file.path(), {{"0.weight", narrow}, {"0.bias", bias}});
  const auto loaded = load_parameters<std::array<Layer, 2>>(file.path(), {replacing({{"1", "0"}})});
  const auto x = random_normal(Shape<Row, Heads>{Size<Row>{9}}, 3);
  for (const auto& layers : {loaded, to<Host>(to<Mirror>(loaded))}) {
    CHECK(share_a_weight(layers[0], layers[1]));
    CHECK(packed_of(layers[1]).format == WeightFormat::f16);
    CHECK(to_vector(layers[1].weight()) == to_vector(cast<float>(narrow)));
    CHECK(to_vector(layers[1](x)) == to_vector(Layer(cast<float>(narrow), bias)(x)));
  }
}

TEST_CASE("tied layers share their weight, and keep their own biases") {
  const TemporaryFile file("");
  save_safetensors(file.path(), {{"words.weight", whole_numbers(2)}, {"logits.bias", line({1, 2})}});
  const auto x = zeros(Shape<Column>{Size<Column>{32}});
  const auto check_tied = [&](const auto& plain, const auto& biased) {
    CHECK(share_a_weight(plain, biased));
    CHECK(to_vector(plain(x)) == Floats{0, 0});
    CHECK(to_vector(biased(x)) == Floats{1, 2});
    CHECK(to_vector(biased.bias()) == Floats{1, 2});
    CHECK(to_vector(biased.weight()) == to_vector(whole_numbers(2)));
  };
  const auto decoder = load_parameters<Decoder<Host>>(file.path(), tied_decoder, WeightFormat::q8_0);
  for (const auto& model : {decoder, to<Host>(to<Mirror>(decoder))}) check_tied(model.words, model.logits);
  const auto pair = load_parameters<FloatPair<Host>>(
      file.path(), {replacing({{"first.bias", "logits.bias"}, {"first", "words"}, {"second", "words"}})});
  for (const auto& model : {pair, to<Host>(to<Mirror>(pair))}) check_tied(model.second, model.first);
  save_parameters(file.path(), decoder, tied_decoder);
  CHECK((SafeTensors(file.path()).names() == reference::Names{"logits.bias", "words.weight"}));
}

TEST_CASE("a naming may let layers lack their biases") {
  const TemporaryFile file("");
  save_safetensors(file.path(), {{"words.weight", whole_numbers(2)}});
  Naming naming = tied_decoder;
  CHECK_THROWS_WITH_AS(load_parameters<Decoder<Host>>(file.path(), naming),
                       doctest::Contains("missing \"logits.bias\""), FormatError);
  naming.optional_biases = true;
  const auto model = to<Mirror>(load_parameters<Decoder<Host>>(file.path(), naming));
  CHECK(share_a_weight(model.words, model.logits));
  save_parameters(file.path(), model);
  CHECK((SafeTensors(file.path()).names() == reference::Names{"logits.weight", "words.weight"}));
}

TEST_SUITE_END();

#include <axial/nn.hpp>
#include <cmath>
#include <cstring>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("quantised layers");

namespace quantized_test {

using Format = nn::WeightFormat;
using Quantized = nn::QuantizedLinear<Column, Vocab>;
using Bytes = std::vector<std::uint8_t>;

constexpr Format all_formats[] = {Format::f32,  Format::f16,  Format::bf16, Format::q8_0, Format::q4_0,
                                  Format::q5_0, Format::q5_1, Format::q4_k, Format::q5_k, Format::q6_k};

const struct {
  Format format;
  std::uint32_t values;
  std::uint32_t blocks;
} gguf_hashes[] = {
#include "quantized_hashes.inc"
};

template <class T>
std::uint32_t hash_of(const std::vector<T>& values) {
  std::uint32_t hash = 0x811C9DC5U;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(values.data());
  for (std::size_t i = 0; i < values.size() * sizeof(T); ++i) hash = (hash ^ bytes[i]) * 0x01000193U;
  return hash;
}

Bytes drawn_bytes(std::int64_t count) {
  Bytes bytes(static_cast<std::size_t>(count));
  std::uint32_t state = 1;
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>((state = state * 1664525U + 1013904223U) >> 24);
  return bytes;
}

Shape<Vocab, Column> sizes(std::int64_t outputs, std::int64_t inputs) {
  return {Size<Vocab>{outputs}, Size<Column>{inputs}};
}

/// Any bits with finite scales.
Bytes drawn_blocks(Format format, std::int64_t outputs, std::int64_t inputs) {
  const auto size = static_cast<std::size_t>(info_of(format).block_bytes);
  Bytes bytes = drawn_bytes(bytes_of(format, outputs * inputs));
  for (std::size_t block = 0; block < bytes.size(); block += size) {
    for (const std::size_t top : {1, 3}) bytes[block + (format == Format::q6_k ? size - 1 : top)] &= 0xBF;
  }
  return bytes;
}

Quantized drawn_layer(Format format, std::int64_t outputs, std::int64_t inputs) {
  const auto bias = random_normal(Shape<Vocab>{Size<Vocab>{outputs}}, 2);
  if (!is_quantized(format)) return {random_normal(sizes(outputs, inputs), 1), bias, format};
  return {sizes(outputs, inputs), drawn_blocks(format, outputs, inputs), bias, format};
}

auto ids_of(const Ints& ids) { return cast<Index<Vocab>>(line<std::int64_t>(ids)); }

TEST_CASE("blocks have the values that the gguf package gives, and come back bit for bit") {
  for (const auto& expected : gguf_hashes) {
    INFO(std::string(name_of(expected.format)));
    const Bytes bytes = drawn_blocks(expected.format, 19, 512);
    const Quantized layer(sizes(19, 512), bytes, expected.format);
    CHECK(layer.format() == expected.format);
    CHECK(layer.byte_count() == static_cast<std::int64_t>(bytes.size()));
    CHECK(hash_of(layer.blocks()) == hash_of(bytes));
    CHECK(hash_of(to_vector(layer.weight())) == expected.values);
  }
}

TEST_CASE("quantising gives the bytes that the gguf package gives") {
  const Bytes bytes = drawn_bytes(19 * 512);
  Floats values;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const double scale = i < 512 ? 0 : std::pow(3.0, static_cast<int>(i / 512) - 1) * 0x1p-22;
    values.push_back(static_cast<float>(bytes[i] - 128) * static_cast<float>(scale));
  }
  const auto weight = from_values(sizes(19, 512), values);
  for (const auto& expected : gguf_hashes) {
    if (expected.blocks == 0) continue;
    CHECK(hash_of(Quantized(weight, expected.format).blocks()) == expected.blocks);
    const Tensor<double, Host, Column, Vocab> turned(transpose<Column, Vocab>(cast<double>(weight)));
    CHECK(hash_of(Quantized(turned, expected.format).blocks()) == expected.blocks);
  }
}

TEST_CASE("the formats of floats keep a weight of several slabs as a cast does") {
  const auto weight = random_normal(sizes(150, 1100), 1);
  const auto halves = cast<Half>(weight);
  const auto bfloats = cast<BFloat16>(weight);
  CHECK(hash_of(Quantized(weight, Format::f32).blocks()) == hash_of(to_vector(weight)));
  CHECK(hash_of(Quantized(weight, Format::f16).blocks()) == hash_of(to_vector(halves)));
  CHECK(hash_of(Quantized(bfloats, Format::bf16).blocks()) == hash_of(to_vector(bfloats)));
  // Floats are kept as halves up to the first that is none.
  auto floats = cast<float>(halves);
  for (const float last : {0.5F, 0.1F}) {
    floats.data()[150 * 1100 - 1] = last;
    CHECK(hash_of(Quantized(floats, Format::f32).blocks()) == hash_of(to_vector(floats)));
  }
}

TEST_CASE("the product is that of the weight's values and the rounded inputs") {
  // Inputs whose greatest in each group is 127 times a power of two are not changed by their rounding.
  constexpr std::int64_t count = 3, inputs = 512, outputs = 37;
  const Bytes bytes = drawn_bytes(count * inputs);
  Floats exact;
  for (std::size_t i = 0; i < bytes.size(); ++i)
    exact.push_back(
        std::ldexp(i % 32 == 5 ? -127.0F : static_cast<float>(bytes[i] % 255 - 127), -static_cast<int>(i / 32 % 5)));
  const auto x = from_values(grid(count, inputs), exact);
  for (const Format format : all_formats) {
    INFO(std::string(name_of(format)));
    const Quantized layer = drawn_layer(format, outputs, inputs);
    const Floats weight = to_vector(layer.weight()), bias = to_vector(layer.bias());
    // A quarter of a step is rounded away.
    const Floats found = to_vector(layer(is_quantized(format) ? where(abs(x) < 7.0F, x + 0x1p-6F, x) : x));
    for (std::size_t i = 0; i < found.size(); ++i) {
      double sum = bias[i % outputs], magnitude = 0;
      for (std::size_t k = 0; k < inputs; ++k) {
        const double term = double{exact[i / outputs * inputs + k]} * weight[i % outputs * inputs + k];
        sum += term;
        magnitude += std::abs(term);
      }
      CHECK(std::abs(found[i] - sum) <= 1e-6 * magnitude);
    }
  }
}

TEST_CASE("the greatest codes do not overflow") {
  for (const auto& expected : gguf_hashes) {
    for (const int fill : {0x80, 0xFF}) {
      Bytes bytes(static_cast<std::size_t>(bytes_of(expected.format, 256)), static_cast<std::uint8_t>(fill));
      const auto size = static_cast<std::size_t>(info_of(expected.format).block_bytes);
      for (std::size_t block = 0; block < bytes.size(); block += size) {
        for (const std::size_t top : {1, 3}) bytes[block + (expected.format == Format::q6_k ? size - 1 : top)] = 0x3C;
      }
      const Quantized layer(sizes(1, 256), bytes, expected.format);
      const double total = item(sum<Vocab, Column>(cast<double>(layer.weight())));
      for (const float sign : {1.0F, -1.0F})
        CHECK(to_vector(layer(full(grid(1, 256), sign))).at(0) == doctest::Approx(sign * total).epsilon(1e-5));
    }
  }
}

/// Compares the last few of `most` rows alone with the same among all.
void check_rows_alone(Format format, std::int64_t outputs, std::int64_t inputs, std::int64_t most) {
  INFO(std::string(name_of(format)), " with ", inputs, " inputs");
  const Quantized layer = drawn_layer(format, outputs, inputs);
  const auto x = random_normal(grid(most, inputs), 3);
  const auto all = layer(x, nn::Activation::silu);
  for (const std::int64_t count : {1, 2, 3, 8, 50}) {
    if (count > most) break;
    const ThreadLimit limit(count % 2 == 0 ? 1 : 2);
    const auto last = [&](const auto& some) { return slice<Row>(some, most - count, most); };
    CHECK(hash_of(to_vector(layer(last(x), nn::Activation::silu))) == hash_of(to_vector(last(all))));
  }
  CHECK(mismatch(slice<Row>(all, 0, 1), table(silu(layer(slice<Row>(x, 0, 1))))) == "");
}

TEST_CASE("a row has the same bits among any number of rows, and on any number of threads") {
  for (const Format format : all_formats) {
    if (is_quantized(format)) {
      check_rows_alone(format, 67, 256, 35);
    } else {
      check_rows_alone(format, 5, 7, 70);
      check_rows_alone(format, 67, 520, 200);
    }
  }
  // Many rows that are 4 KiB apart are copied first.
  check_rows_alone(Format::f32, 35, 1024, 50);
  // Threads share even one row of these.
  for (const Format format : {Format::f16, Format::q4_0}) check_rows_alone(format, 271, 768, 2);
}

TEST_CASE("an input that is not finite shows in its own row alone") {
  for (const Format format : all_formats) {
    const Quantized layer = drawn_layer(format, 9, 256);
    for (const float bad : {junk, inf, -inf}) {
      auto x = random_normal(grid(3, 256), 3);
      x(Index<Row>{1}, Index<Column>{77}) = bad;
      const Floats found = to_vector(layer(x));
      for (std::size_t i = 0; i < found.size(); ++i) CHECK(std::isfinite(found[i]) == (i / 9 != 1));
    }
    CHECK(to_vector(layer(zeros(grid(1, 256)))) == to_vector(layer.bias()));
    CHECK(to_vector(layer(full(grid(1, 256), 1e-40F))) == to_vector(layer.bias()));
  }
}

TEST_CASE("padding and the order of axes change nothing") {
  const Quantized layer = drawn_layer(Format::q4_0, 9, 64);
  const auto x = sample(Shape<Batch, Time, Column>{batch_of({3, 0, 2}), Size<Column>{64}}, 1);
  const Tensor<float, Host, Column, Batch, Time> turned(transpose<Column, Batch, Time>(x));
  CHECK(table(layer(turned)) == table(layer(x)));
  CHECK(reference::select(table(layer(x)), "Batch", 2) == table(layer(select<Batch>(x, 2))));
}

TEST_CASE("rows are those of the weight") {
  for (const Format format : all_formats) {
    const Quantized layer = drawn_layer(format, 70, 768);
    const auto ids = ids_of({69, 0, 17, 17, 64});
    CHECK(hash_of(to_vector(layer.rows(ids))) == hash_of(to_vector(gather(layer.weight(), ids))));
  }
  const auto weight = from_values<Half>(sizes(3, 2), {1, 2, 3, 4, 5, 6});
  const auto ids = cast<Index<Vocab>>(from_values<std::int64_t>(batch_of({2, 1}), {2, 0, 1, 99}));
  const Data<Batch, Time, Column> found = nn::Linear<Column, Vocab>(weight).rows(ids);
  CHECK(to_vector(found) == Floats{5, 6, 1, 2, 3, 4, 0, 0});
  CHECK(to_vector(nn::Linear<Column, Vocab, double>(cast<double>(weight)).rows(ids_of({1}))) ==
        std::vector<double>{3, 4});
  CHECK(to_vector(cast<float>(nn::Linear<Column, Vocab, Half>(weight).rows(ids_of({1})))) == Floats{3, 4});
  for (const std::int64_t bad : {-1, 3}) {
    const std::string from_gather = message_of<IndexError>([&] { gather(weight, ids_of({0, bad})); });
    CHECK(message_of<IndexError>([&] {
            Quantized(weight, Format::f16).rows(ids_of({0, bad}));
          }) == "QuantizedLinear" + from_gather.substr(6));
  }
}

TEST_CASE("weights that come and go in any order leave each other alone") {
  // Together they fill more than one of the blocks that weights share.
  const auto outputs_of = [](std::size_t i) { return static_cast<std::int64_t>(32 + i * 7 % 13 * 300); };
  const auto bytes_for = [&](std::size_t i) {
    return Bytes(static_cast<std::size_t>(bytes_of(Format::q8_0, outputs_of(i) * 1024)), static_cast<std::uint8_t>(i));
  };
  std::vector<Quantized> layers(18);
  for (std::size_t i = 0; i < 26; ++i)
    layers[i * 5 % 18] = Quantized(sizes(outputs_of(i), 1024), bytes_for(i), Format::q8_0);
  for (std::size_t i = 8; i < 26; ++i) CHECK((layers[i * 5 % 18].blocks() == bytes_for(i)));
}

TEST_CASE("sizes of 0 work") {
  for (const Format format : all_formats) {
    const Quantized no_inputs = drawn_layer(format, 3, 0);
    CHECK(to_vector(no_inputs(zeros(grid(1, 0)))) == to_vector(no_inputs.bias()));
    CHECK(to_vector(no_inputs.rows(ids_of({2}))).empty());
    CHECK(no_inputs.blocks().empty());
    const Quantized no_outputs = drawn_layer(format, 0, 256);
    CHECK(to_vector(no_outputs(zeros(grid(2, 256)))).empty());
    CHECK(to_vector(no_outputs.weight()).empty());
    CHECK(to_vector(drawn_layer(format, 3, 256)(zeros(grid(0, 256)))).empty());
    CHECK(to_vector(drawn_layer(format, 3, 256).rows(ids_of({}))).empty());
  }
}

TEST_CASE("what cannot be quantised is refused by name") {
  auto weight = zeros(sizes(200, 1024));
  CHECK(message_of<Error>([&] { Quantized(weight, Format::q4_k); }) ==
        "QuantizedLinear: cannot quantise to q4_k, which only comes ready from a file; use q8_0 or q4_0");
  CHECK(message_of<Error>([&] { Quantized(weight, static_cast<Format>(77)); }) ==
        "QuantizedLinear: no weight format has the number 77");
  CHECK(message_of<ShapeError>([] { Quantized(zeros(sizes(2, 48)), Format::q8_0); }) ==
        "QuantizedLinear: the weight has 48 inputs, which is no multiple of the 32 values in a block of q8_0");
  for (const float bad : {junk, -inf, 1e6F}) {
    weight.data()[130 * 1024 + 41] = weight.data()[190 * 1024] = bad;
    CHECK(message_of<Error>([&] { Quantized(weight, Format::q4_0); }) ==
          "QuantizedLinear: the weight of output 130 and input 41 is not finite, or too large for q4_0");
  }
  CHECK(message_of<ShapeError>([] { Quantized(sizes(2, 32), Bytes(35), Format::q4_0); }) ==
        "QuantizedLinear: a weight of 2 outputs and 32 inputs takes 36 bytes in q4_0, but got 35");
  CHECK_THROWS_AS(Quantized(zeros(sizes(2, 32)), zeros(Shape<Vocab>{Size<Vocab>{3}}), Format::q4_0), ShapeError);
  CHECK_THROWS_AS(drawn_layer(Format::q8_0, 2, 32)(zeros(grid(1, 64))), ShapeError);
  CHECK(message_of<Error>([] { Quantized().blocks(); }) == "QuantizedLinear: the layer has no weight");
  CHECK(Quantized().byte_count() == 0);
}

TEST_CASE("a traced layer has shapes, and no bytes") {
  const nn::QuantizedLinearWithoutBias<Column, Vocab, Trace> layer(zeros<float, Trace>(sizes(5, 64)), Format::q4_0);
  const auto embedded = layer.rows(to<Trace>(ids_of({1, 2, 3})));
  CHECK(embedded.shape() == grid(3, 64));
  CHECK(size<Vocab>(layer(embedded)) == 5);
  CHECK(layer.byte_count() == 180);
  CHECK(message_of<Error>([&] { layer.blocks(); }) ==
        "QuantizedLinear: a layer in a space without elements has no bytes to read");
}

}  // namespace quantized_test

TEST_SUITE_END();

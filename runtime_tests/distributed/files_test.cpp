// Each rank writes its own copy of a file, and loads its part of that.
#include <axial/gguf.hpp>

#include "ranks.hpp"
#include "support/gguf_bytes.hpp"
#include "support/temporary_file.hpp"

namespace {

struct Inner : Dynamic {};
struct Taps : Static<5> {};

/// `Split` is `Inner`, or a shard of it.
template <class Split>
struct Block {
  BOOST_HANA_DEFINE_STRUCT(Block, (nn::QuantizedLinear<Channel, Split>, up),
                           (nn::QuantizedLinear<Split, Channel>, down));
};

template <class Split>
struct Filter {
  BOOST_HANA_DEFINE_STRUCT(Filter, (Data<Row, Split, Column>, cube), (nn::Linear<Split, Channel>, layer));
};

Shape<Inner, Channel> weight_shape(std::int64_t inner) { return {Size<Inner>{inner}, Size<Channel>{32}}; }

void save_block(const std::string& path, std::int64_t inner) {
  const auto up = sample(weight_shape(inner), 1);
  save_safetensors(path, {{"0.up.weight", up},
                          {"0.up.bias", sample(Shape<Inner>{up.shape()}, 2)},
                          {"0.down.weight", transpose<Channel, Inner>(up)},
                          {"0.down.bias", sample(Shape<Channel>{up.shape()}, 3)}});
}

/// Of `bytes`, which has that many `rows`, the given `columns` of each.
std::vector<std::uint8_t> columns_of(const std::vector<std::uint8_t>& bytes, std::int64_t rows, dist::Part columns) {
  std::vector<std::uint8_t> kept;
  const std::int64_t width = static_cast<std::int64_t>(bytes.size()) / rows;
  for (auto row = bytes.begin(); row != bytes.end(); row += width)
    kept.insert(kept.end(), row + columns.begin, row + columns.end);
  return kept;
}

void check_words(const std::string& message, const std::string& words) {
  INFO(message);
  CHECK(message.find(words) != std::string::npos);
}

}  // namespace

TEST_CASE("a tensor's part is that of shard, with its lengths, from each kind of file") {
  const auto x = frames(1);
  const TemporaryFile file("");
  save_safetensors(file.path(), {{"x", x}, {"short", cast<BFloat16>(x)}});
  const SafeTensors tensors(file.path());
  CHECK(unlike(dist::load<Data<Of<Batch>, Time, Channel>>(mesh(), tensors, "x"), shard<Batch>(mesh(), x), 0) == "");
  using Narrow = Data<Batch, Time, Of<Channel>>;
  CHECK(unlike(dist::load<Narrow>(mesh(), tensors, "short"), shard<Channel>(mesh(), cast<float>(cast<BFloat16>(x))),
               0) == "");
  using Tile = Data<Shard<Batch, Replicas>, Shard<Time, Pieces>, Channel>;
  CHECK(unlike(dist::load<Tile>(square(), tensors, "x"),
               shard<Time, Pieces>(square(), shard<Batch, Replicas>(square(), x)), 0) == "");

  // Rows straddle the pieces in which a file is read.
  const auto wide = sample(Shape<Batch, Time, Channel>{batch_of({2, 2}), Size<Channel>{50'003}}, 2);
  const auto expected = to_vector(shard<Channel>(mesh(), wide));
  save_safetensors(file.path(), {{"x", wide}});
  CHECK(bool(to_vector(dist::load<Narrow>(mesh(), SafeTensors(file.path()), "x")) == expected));
  const std::string index = file.path() + ".json";
  std::ofstream(index) << R"({"weight_map": {"x": )" << std::filesystem::path(file.path()).filename() << "}}";
  CHECK(bool(to_vector(dist::load<Narrow>(mesh(), SafeTensors(index), "x")) == expected));
  std::filesystem::remove(index);
  save_npz(file.path(), {{"x", wide}}, Compression::deflate);
  CHECK(bool(to_vector(dist::load<Narrow>(mesh(), Npz(file.path()), "x")) == expected));

  const std::string header = "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 4), }\n";
  std::string bytes =
      std::string("\x93NUMPY\1\0", 8) + gguf_bytes::raw(static_cast<std::uint16_t>(header.size())) + header;
  for (const int value : {0, 4, 1, 5, 2, 6, 3, 7}) bytes += {0, static_cast<char>(value)};
  const TemporaryFile fortran(bytes);
  const auto part = dist::load<Tensor<int, Host, Row, Of<Column>>>(mesh(), detail::NpyFile(fortran.path()), "",
                                                                   dist::grain<Column>(2));
  CHECK(size<Of<Column>>(part) == mesh().part(4, 2).size());
  CHECK(to_vector(all_gather<Column>(mesh(), part)) == std::vector<int>{0, 1, 2, 3, 4, 5, 6, 7});
}

TEST_CASE("a file's sizes and names are held against the whole axes") {
  const TemporaryFile file("");
  save_safetensors(file.path(), {{"x", zeros(grid(4, 6))}});
  const SafeTensors tensors(file.path());
  using Turned = Data<Of<Column>, Channel>;
  check_words(message_of<ShapeError>([&] { dist::load<Turned>(mesh(), tensors, "x"); }),
              "[Row, Column], not [Column, Channel]");
  CHECK(size<Of<Column>>(dist::load<Turned>(mesh(), tensors, "x", by_position)) == mesh().part(4).size());
  check_words(message_of<ShapeError>([&] { dist::load<Data<Of<Taps>, Column>>(mesh(), tensors, "x"); }),
              "Taps has size 5, not 4");
  check_words(
      message_of<ShapeError>([&] { dist::load<Turned>(mesh(), tensors, "x", by_position, dist::grain<Column>(3)); }),
      "Column has size 4, which cannot be cut at multiples of 3");
  check_words(
      message_of<ShapeError>([&] { dist::load<Turned>(mesh(), tensors, "x", by_position, dist::grain<Column>(0)); }),
      "the grain of Column must be a positive");
  using Flat = Merged<Of<Heads>, Depth>;
  CHECK(size<Flat>(dist::load<Data<Row, Flat>>(mesh(), tensors, "x")) == 3 * mesh().part(2).size());
}

TEST_CASE("a quantised weight keeps its blocks, and no cut falls within one") {
  std::string blocks;
  for (int block = 0; block < 6; ++block) blocks += gguf_bytes::q8_block(10 * block);
  const TemporaryFile file(gguf_bytes::file({}, {gguf_bytes::tensor("w", {96, 2}, 8)}, blocks));
  const Gguf gguf(file.path());
  CHECK(gguf.block_size("w") == 32);
  const std::vector<std::uint8_t> all(blocks.begin(), blocks.end());
  using ByInputs = nn::QuantizedLinear<Of<Inner>, Channel>;
  const dist::Part own = mesh().part(3), rows = mesh().part(2);
  CHECK(dist::load<ByInputs>(mesh(), gguf, "w", dist::grain<Inner>(32)).blocks() ==
        columns_of(all, 2, {34 * own.begin, 34 * own.end}));
  CHECK(dist::load<nn::QuantizedLinear<Channel, Of<Inner>>>(mesh(), gguf, "w").blocks() ==
        columns_of(all, 1, {102 * rows.begin, 102 * rows.end}));
  CHECK(unlike(dist::load<Data<Channel, Of<Inner>>>(mesh(), gguf, "w", dist::grain<Inner>(32)),
               shard<Inner>(mesh(), gguf.load<Data<Channel, Inner>>("w"), 32), 0) == "");
  if (mesh().size() % 2 == 0) {
    check_words(message_of<ShapeError>([&] { dist::load<ByInputs>(mesh(), gguf, "w", dist::grain<Inner>(3)); }),
                "within a block of 32 values. Pass dist::grain<Inner>(96)");
  }
}

TEST_CASE("a model's parts are quantised as the whole is, and all that share an axis are cut alike") {
  const TemporaryFile file("");
  save_block(file.path(), 96);
  const auto q4 = nn::WeightFormat::q4_0;
  const auto whole = load_parameters<std::vector<Block<Inner>>>(file.path(), {}, q4).at(0);
  using Parts = std::vector<Block<Of<Inner>>>;
  const auto part = dist::load_parameters<Parts>(mesh(), file.path(), {}, q4).at(0);
  const dist::Part own = mesh().part(3);
  CHECK(part.up.blocks() == columns_of(whole.up.blocks(), 1, {32 * 18 * own.begin, 32 * 18 * own.end}));
  CHECK(part.down.blocks() == columns_of(whole.down.blocks(), 32, {18 * own.begin, 18 * own.end}));
  const auto x = sample(Shape<Row, Channel>{Size<Row>{2}, Size<Channel>{32}}, 4);
  CHECK(unlike(dist::linear(mesh(), part.down, part.up(x)), whole.down(whole.up(x)), 1e-4) == "");

  // Some parts are whole blocks, but one process would keep floats.
  save_block(file.path(), 80);
  const auto floats = dist::load_parameters<Parts>(mesh(), file.path(), {}, q4, dist::grain<Inner>(16)).at(0);
  CHECK(floats.down.format() == nn::WeightFormat::f32);
  CHECK(size<Of<Inner>>(floats.up.shape()) == mesh().part(80, 16).size());
}

TEST_CASE("tied layers share a weight only if they take the same part") {
  const TemporaryFile file("");
  const auto weight = sample(weight_shape(32), 1);
  save_safetensors(file.path(), {{"w.weight", rename<Inner, Row>(rename<Channel, Column>(weight))}});
  const Naming naming{replacing({{"0", "w"}, {"1", "w"}, {"w.up", "w"}, {"w.down", "w"}}), {}, true};
  std::vector<Block<Of<Inner>>> model(2);
  dist::load_parameters(mesh(), model, SafeTensors(file.path()), naming);
  CHECK(detail::LayerBlocks::packed(model[0].up).weight == detail::LayerBlocks::packed(model[1].up).weight);
  CHECK(to_vector(all_gather<Inner>(mesh(), model[1].up.weight())) == to_vector(weight));
  CHECK(to_vector(all_gather<Inner>(mesh(), model[1].down.weight())) == to_vector(weight));
}

TEST_CASE("a file that fails on one rank throws on all, and changes no model") {
  const TemporaryFile file(""), other(""), broken("");
  save_block(file.path(), 96);
  auto model = dist::load_parameters<std::vector<Block<Of<Inner>>>>(mesh(), file.path());
  const auto before = model[0].up.blocks();
  const bool is_last = mesh().rank() == mesh().size() - 1;
  const auto check_failure = [&](const std::string& path, const std::string& cause) {
    const auto load = [&] { dist::load_parameters(mesh(), model, is_last ? path : other.path()); };
    check_words(is_last ? message_of<FormatError>(load) : message_of<dist::RankError>(load), cause);
    CHECK(model[0].up.blocks() == before);
  };
  save_block(other.path(), 64);
  check_failure(file.path() + ".missing", "No such file");
  save_safetensors(broken.path(), {{"0.up.weight", zeros(weight_shape(64))}});
  check_failure(broken.path(), "missing \"0.down.weight\"");

  // Only reading finds this one.
  const auto up = ones(weight_shape(64));
  save_npz(broken.path(), {{"0.up.weight", up},
                           {"0.up.bias", sum<Channel>(up)},
                           {"0.down.weight", transpose<Channel, Inner>(up)},
                           {"0.down.bias", sum<Inner>(up)}});
  std::fstream(broken.path(), std::ios::in | std::ios::out | std::ios::binary).seekp(400).put('x');
  check_failure(broken.path(), "CRC");

  if (mesh().size() == 1) return;
  check_words(
      message_of<dist::RankError>([&] { dist::load_parameters(mesh(), model, (is_last ? other : file).path()); }),
      "rank 0 has the tensor \"0.up.weight\" of [96, 32], and rank " + std::to_string(mesh().size() - 1) +
          " has the tensor \"0.up.weight\" of [64, 32]");
}

TEST_CASE("an optimiser that one process has saved goes on with sharded parameters") {
  const auto filter = [](std::uint64_t seed) {
    const auto weight = sample(weight_shape(10), seed);
    return Filter<Inner>{sample(Shape<Row, Inner, Column>{grid(2, 3), Size<Inner>{10}}, seed + 1),
                         {weight, sample(Shape<Channel>{weight.shape()}, seed + 2)}};
  };
  const TemporaryFile file("");
  const auto parts_of = [&](const Filter<Inner>& whole) {
    save_parameters(file.path(), whole);
    return dist::load_parameters<Filter<Of<Inner>>>(mesh(), file.path(), {}, std::nullopt, dist::grain<Inner>(2));
  };
  Filter<Inner> whole = filter(10);
  optim::SgdOptions options;
  options.rate = 0.5;
  options.momentum = 0.9;
  optim::Sgd<Filter<Inner>> alone(whole, options);
  alone.step(whole, filter(20));

  auto part = parts_of(whole);
  optim::Sgd<Filter<Of<Inner>>> shared(part, options);
  save_parameters(file.path(), alone);
  dist::load_parameters(mesh(), shared, file.path());
  CHECK(shared.steps() == 1);
  shared.step(part, parts_of(filter(30)));
  alone.step(whole, filter(30));
  CHECK(unlike(all_gather<Inner>(mesh(), part.cube), whole.cube) == "");
  CHECK(unlike(all_gather<Inner>(mesh(), part.layer.weight()), whole.layer.weight()) == "");
  CHECK(unlike(part.layer.bias(), whole.layer.bias()) == "");

  whole.cube = zeros(Shape<Row, Inner, Column>{grid(2, 3), Size<Inner>{12}});
  save_parameters(file.path(), optim::Sgd<Filter<Inner>>(whole, options));
  check_words(message_of<ShapeError>([&] { dist::load_parameters(mesh(), shared, file.path()); }),
              "its shape is [2, 36], but the ranks' parameters need [2, 30]");
}

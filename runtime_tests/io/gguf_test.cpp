#include <axial/gguf.hpp>

#include "support/gguf_bytes.hpp"
#include "support/reference.hpp"
#include "support/temporary_file.hpp"

TEST_SUITE_BEGIN("gguf");

namespace {

namespace g = gguf_bytes;

/// What is wrong, as the message says after the `path`.
template <class Action>
std::string complaint_about(const std::string& path, const Action& action) {
  const std::string message = message_of<FormatError>(action);
  CHECK(message.find(path + ": ") == 0);
  return message.substr(std::min(message.size(), path.size() + 2));
}

/// A folder for the parts of a split file.
struct SplitFolder : TemporaryFile {
  SplitFolder() : TemporaryFile("") { std::filesystem::create_directory(path() + ".parts"); }
  SplitFolder(const SplitFolder&) = delete;
  SplitFolder& operator=(const SplitFolder&) = delete;
  ~SplitFolder() { std::filesystem::remove_all(path() + ".parts"); }

  std::string put(const std::string& name, const std::string& bytes) const {
    std::ofstream(path() + ".parts/" + name, std::ios::binary) << bytes;
    return path() + ".parts/" + name;
  }
};

}  // namespace

TEST_CASE("a GGUF file gives its keys") {
  const TemporaryFile bytes(g::file({
      g::key("small", g::i8, g::raw(std::int8_t{-3})),
      g::key("large", g::u64, g::raw(UINT64_MAX)),
      g::key("half", g::f32, g::raw(0.5F)),
      g::key("flags", g::array, g::items(g::flag, 2, g::raw(true, false))),
      g::key("no flag", g::flag, "\2"),
      g::key("words", g::array, g::items(g::string, 2, g::text("a") + g::text(""))),
      g::key("none", g::array, g::items(g::f64, 0, "")),
      g::key("nested", g::array, g::items(g::array, 1, g::items(g::string, 1, g::text("x")))),
      g::key("general.name", g::string, g::text("tiny")),
  }));
  const Gguf file(bytes.path());
  CHECK(file.keys().size() == 9);
  CHECK(file.names().empty());
  CHECK((file.has_key("half") && !file.has_key("whole")));
  CHECK(file.value<int>("small") == -3);
  CHECK(file.value<double>("small") == -3);
  CHECK(file.value<std::uint64_t>("large") == UINT64_MAX);
  CHECK(file.value<float>("half", 1) == 0.5F);
  CHECK(file.value<float>("whole", 1) == 1);
  CHECK(file.value<std::string>("general.name") == "tiny");
  CHECK((file.value<std::vector<bool>>("flags") == std::vector<bool>{true, false}));
  CHECK((file.value<reference::Names>("words") == reference::Names{"a", ""}));
  CHECK(file.value<Floats>("none").empty());
  CHECK(file.type_of("nested") == "array of array");

  const auto refusal = [&](auto type, const char* key) {
    return complaint_about(bytes.path(), [&] { file.value<decltype(type)>(key); });
  };
  CHECK(refusal(0, "name") == R"(key "name": the file has no such key; the closest is "general.name")");
  CHECK(refusal(0, "half") == R"(key "half": its type is float32, not integer)");
  CHECK(refusal(std::string(), "words") == R"(key "words": its type is array of string, not string)");
  CHECK(refusal(Floats(), "half") == R"(key "half": its type is float32, not array of number)");
  CHECK(refusal(std::uint8_t{}, "small") == R"(key "small": the value -3 is not between 0 and 255)");
  CHECK(refusal(std::int64_t{}, "large").find("the value 18446744073709551615 is not between") != std::string::npos);
  CHECK(refusal(false, "no flag") == R"(key "no flag": a bool has the byte 2, not 0 or 1)");
}

TEST_CASE("a GGUF file gives its tensors, with the slowest axis first") {
  const std::string blocks = g::q8_block(-16) + g::q8_block(40);
  std::string content = g::file(
      {g::key("general.alignment", g::u32, g::raw(24))},
      {g::tensor("floats", {3, 2}, 0), g::tensor("ids", {2}, 25, 24), g::tensor("blocks", {32, 2}, 8, 48),
       g::tensor("none", {32, 0}, 8, 48), g::tensor("coarse", {256}, 10, 48), g::tensor("future", {1}, 999, 48)},
      g::raw(1.F, 2.F, 3.F, 4.F, 5.F, 6.F, short{-7}, short{8}) + std::string(20, 'x') + blocks, 24);
  content[4] = 2;
  const TemporaryFile bytes(content);
  const Gguf file(bytes.path());
  CHECK(file.sizes("floats") == Ints{2, 3});
  CHECK(to_vector(file.load<Data<Heads, Depth>>("floats")) == Floats{1, 2, 3, 4, 5, 6});
  CHECK(to_vector(file.load<Tensor<std::int64_t, Host, Row>>("ids")) == Ints{-7, 8});
  CHECK(to_vector(file.load<Data<Row, Column>>("none")).empty());
  const Floats values = to_vector(cast<float>(file.load<Tensor<Half, Host, Row, Column>>("blocks")));
  CHECK(Floats{values.at(0), values.at(31), values.at(32), values.at(63)} == Floats{-8, 7.5F, 20, 35.5F});

  using Layer = nn::QuantizedLinear<Column, Row>;
  const auto layer = file.load<Layer>("blocks");
  CHECK(layer.format() == nn::WeightFormat::q8_0);
  CHECK((layer.blocks() == std::vector<std::uint8_t>(blocks.begin(), blocks.end())));
  CHECK(file.load<Layer>("none").byte_count() == 0);
  CHECK(file.load<Layer>("floats", nn::WeightFormat::bf16).format() == nn::WeightFormat::bf16);
  CHECK(to_vector(file.load<nn::Linear<Column, Row>>("blocks").weight()) == values);
  CHECK_THROWS_AS((file.load<nn::QuantizedLinear<Depth, Row>>("blocks")), ShapeError);

  const auto refusal = [&](const char* name) {
    return complaint_about(bytes.path(), [&] { file.load<Tensor<int, Host, Row, Column>>(name); });
  };
  CHECK(refusal("blocks").find(R"(tensor "blocks": its type Q8_0 does not convert to int32_t)") == 0);
  CHECK(refusal("coarse").find(R"(tensor "coarse": its type Q2_K is not supported; take a file)") == 0);
  CHECK(refusal("future").find(R"(tensor "future": its type with the number 999 is not supported)") == 0);
}

TEST_CASE("an empty weight takes no time, whatever its other size") {
  for (const std::uint32_t type : {1, 8}) {
    const TemporaryFile bytes(
        g::file({}, {g::tensor("wide", {1ULL << 50, 0}, type), g::tensor("tall", {0, 1ULL << 50}, type)}));
    for (const char* name : {"wide", "tall"}) {
      const auto layer = Gguf(bytes.path()).load<nn::QuantizedLinear<Column, Row>>(name);
      CHECK(layer.blocks().empty());
      CHECK(detail::element_count(layer.weight().shape()) == 0);
    }
  }
}

TEST_CASE("a broken GGUF file is refused with its cause") {
  const std::string data(64, '\0');
  const std::string good = g::file({g::key("k", g::string, g::text("v"))}, {g::tensor("w", {16}, 0)}, data);
  const auto with_version = [&](std::uint32_t version) { return "GGUF" + g::raw(version) + good.substr(8); };
  const auto with_key = [](std::uint32_t type, const std::string& value) {
    return g::file({g::key("k", type, value)});
  };
  std::string nest;
  for (int depth = 0; depth < 20; ++depth) nest += g::items(g::array, 1, "");
  constexpr std::uint64_t huge = 1ULL << 62;
  const std::pair<std::string, const char*> cases[] = {
      {"", "the file has 0 bytes"},
      {"version https://git-lfs.github.com/spec/v1\n", "a Git LFS pointer"},
      {g::text("{\"w\":{}}"), "this is no GGUF file, but a safetensors file"},
      {"tjgg" + data, "the GGML formats that came before it"},
      {data, "it does not start with GGUF"},
      {with_version(1), "its GGUF version is 1, not 2 or 3"},
      {with_version(4), "its GGUF version is 4, not 2 or 3"},
      {with_version(3 << 24), "the file is big-endian"},
      {"GGUF" + g::raw(3, huge, std::uint64_t{0}), "it claims 4611686018427387904 tensors, but only 8 bytes follow"},
      {"GGUF" + g::raw(3, std::uint64_t{0}, huge), "it claims 4611686018427387904 keys, but only 0 bytes follow"},
      {with_key(g::array, g::items(g::u32, huge, "")), R"(key "k": it claims 4611686018427387904 items)"},
      {with_key(g::string, g::raw(UINT64_MAX)), R"(key "k": a string needs 18446744073709551615 bytes)"},
      {with_key(13, ""), "its type has the number 13"},
      {with_key(g::array, nest + data), "nested more than 16 deep"},
      {g::file({g::key(std::string(65536, 'k'), g::u8, "1")}), "a key has 65536 bytes; the limit is 65535"},
      {g::file({g::key("k", g::u8, "1"), g::key("k", g::u8, "2")}), R"(has the key "k" twice)"},
      {g::file({g::key("general.alignment", g::u32, g::raw(0))}), "its general.alignment is 0"},
      {g::file({g::key("general.alignment", g::u32, g::raw(12))}), "is 12, which is no multiple of 8"},
      {g::file({g::key("general.alignment", g::f32, g::raw(32.F))}), "its type is float32, not integer"},
      {g::file({}, {g::tensor("w", {1}, 0), g::tensor("w", {1}, 0, 32)}, data), R"(two tensors have the name "w")"},
      {g::file({}, {g::tensor("a", {9}, 0), g::tensor("b", {1}, 0, 32)}, data), R"("a" and "b" overlap)"},
      {g::file({}, {g::tensor("w", {1}, 0, 4)}, data), "its offset 4 is no multiple of the alignment 32"},
      {g::file({}, {g::tensor("w", {8}, 0, UINT64_MAX - 31)}, data), "it is truncated"},
      {g::file({}, {g::tensor("w", {huge, 4}, 0)}, data), "[4, 4611686018427387904] overflows"},
      {g::file({}, {g::tensor("w", {2 * huge}, 0)}, data), "its size 9223372036854775808 overflows"},
      {g::file({}, {g::tensor("w", std::vector<std::uint64_t>(65, 1), 0)}, data), "it has 65 axes; the limit is 64"},
      {g::file({}, {g::tensor("w", {16, 2}, 8)}, data), "[2, 16] are no whole blocks of Q8_0"},
      {g::file(g::split_keys(1, 3, 0)), "it is part 2 of 3, so its name must end in -00002-of-00003.gguf"},
      {g::file(g::split_keys(3, 3, 0)), "it claims to be part 4 of 3"},
  };
  const auto refusal = [](const std::string& bytes, std::uintmax_t size) {
    const TemporaryFile file(bytes);
    std::filesystem::resize_file(file.path(), size);
    return complaint_about(file.path(), [&] { Gguf{file.path()}; });
  };
  for (const auto& broken : cases) {
    const std::string message = refusal(broken.first, broken.first.size());
    CHECK_MESSAGE(message.find(broken.second) != std::string::npos, message);
  }
  for (std::size_t size = 8; size < good.size(); ++size)
    CHECK(refusal(good, size).find("truncated") != std::string::npos);
  for (const std::string& claim :
       {with_key(g::array, g::items(g::string, 1 << 24, "")), with_key(g::string, g::raw(std::uint64_t{1} << 27))})
    CHECK(refusal(claim, 1 << 28).find("the limit of a header") != std::string::npos);

  const TemporaryFile file(good);
  CHECK(complaint_about(file.path(), [&] { SafeTensors{file.path()}; }) ==
        "this is no safetensors file, but a GGUF file");
  CHECK(complaint_about(file.path(), [&] { Npz{file.path()}; }) == "this is no npz file, but a GGUF file");
  CHECK(complaint_about(file.path(), [&] { load_npy<Data<>>(file.path()); }) == "this is no npy file, but a GGUF file");
}

TEST_CASE("the parts of a split GGUF file open as one") {
  const SplitFolder folder;
  const auto part = [](std::vector<std::string> keys, const std::string& name, float value) {
    keys.push_back(g::key("from " + name, g::u8, "1"));
    return g::file(keys, {g::tensor(name, {}, 0)}, g::raw(value));
  };
  const std::string first = folder.put("m-00001-of-00002.gguf", part(g::split_keys(0, 2, 2), "a", 1));
  const auto with_second = [&](const std::string& bytes) { return folder.put("m-00002-of-00002.gguf", bytes); };
  CHECK_THROWS_WITH_AS(Gguf{first}, doctest::Contains("m-00002-of-00002.gguf: cannot read the file"), FormatError);
  for (const std::string& path : {first, with_second(part(g::split_keys(1, 2, 2), "b", 2))}) {
    const Gguf file(path);
    CHECK((file.names() == reference::Names{"a", "b"}));
    CHECK(item(file.load<Data<>>("b")) == 2);
    CHECK((file.has_key("from a") && !file.has_key("from b")));
  }
  with_second(part(g::split_keys(1, 2, 2), "a", 2));
  CHECK_THROWS_WITH_AS(Gguf{first}, doctest::Contains("an earlier part has a tensor of this name"), FormatError);
  with_second(part(g::split_keys(1, 3, 2), "b", 2));
  CHECK_THROWS_WITH_AS(Gguf{first}, doctest::Contains("it is part 2 of 3, which is not what its name says"),
                       FormatError);
  with_second(g::file(g::split_keys(1, 2, 2)));
  CHECK_THROWS_WITH_AS(Gguf{first}, doctest::Contains("hold 1 tensors, but split.tensors.count is 2"), FormatError);
}

TEST_SUITE_END();

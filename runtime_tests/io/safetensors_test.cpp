#include <axial/io.hpp>
#include <axial/io/file_rows.hpp>
#include <cstring>

#include "support/reference.hpp"
#include "support/temporary_file.hpp"

TEST_SUITE_BEGIN("safetensors");

namespace {

using namespace std::string_literals;

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

std::string with_header(const std::string& header, const std::string& data = "") {
  return bytes_of<std::uint64_t>({header.size()}) + header + data;
}

/// A file with the one tensor "w".
std::string file_of(const std::string& dtype, const std::string& shape, const std::string& data) {
  return with_header(R"({"w":{"dtype":")" + dtype + R"(","shape":)" + shape + R"(,"data_offsets":[0,)" +
                         std::to_string(data.size()) + "]}}",
                     data);
}

template <class T>
std::vector<T> load_line(const std::string& dtype, std::size_t count, const std::string& data) {
  const TemporaryFile file(file_of(dtype, "[" + std::to_string(count) + "]", data));
  return to_vector(SafeTensors(file.path()).load<Tensor<T, Host, Row>>("w"));
}

/// What is wrong with a file, as the message says after its path.
std::string complaint(const std::string& bytes) {
  const TemporaryFile file(bytes);
  const std::string message = message_of<FormatError>([&] { SafeTensors{file.path()}; });
  CHECK(message.find(file.path() + ": ") == 0);
  return message.substr(std::min(message.size(), file.path().size() + 2));
}

}  // namespace

TEST_CASE("a file lists its tensors, and binds their run-time sizes") {
  const TemporaryFile file(with_header(
      R"({"__metadata__":{"note":"[[{\""},"b":{"dtype":"F32","shape":[2,3],"data_offsets":[4,28]},)"
      R"("a":{"dtype":"F32","shape":[],"data_offsets":[0,4]},"none":{"dtype":"F32","shape":[0,3],"data_offsets":[4,4]}} )",
      bytes_of(Floats{7, 1, 2, 3, 4, 5, 6})));
  const SafeTensors weights(file.path());
  CHECK((weights.names() == reference::Names{"a", "b", "none"}));
  CHECK(weights.contains("a"));
  CHECK(!weights.contains("__metadata__"));
  CHECK(item(weights.load<Data<>>("a")) == 7);
  CHECK(to_string(weights.load<Data<Row, Depth>>("b").shape()) == "[Row=2, Depth:3]");
  CHECK(to_vector(weights.load<Data<Batch, Time>>("b", batch_of({3, 1}))) == Floats{1, 2, 3, 4, 0, 0});
  CHECK(size<Row>(weights.load<Data<Row, Depth>>("none")) == 0);
}

TEST_CASE("a format that another program has set is in the metadata") {
  for (const char* own : {"", R"("axial.added":"format",)"}) {
    const TemporaryFile file(with_header(R"({"__metadata__":{)"s + own + R"("format":"np"}})"));
    CHECK(SafeTensors(file.path()).metadata() == Metadata{{"format", "np"}});
  }
}

TEST_CASE("floats convert to any float type") {
  CHECK(load_line<float>("BF16", 2, "\x80\x3F\x00\xC0"s) == Floats{1, -2});
  CHECK(load_line<float>("F16", 2, "\x00\x3C\x00\xFC"s) == Floats{1, -inf});
  CHECK(load_line<float>("F64", 2, bytes_of<double>({0.1, -4})) == Floats{0.1F, -4});
  CHECK(load_line<double>("F32", 1, bytes_of(Floats{0.1F})) == std::vector<double>{0.1F});
  CHECK(load_line<BFloat16>("F16", 1, "\x00\x3C"s)[0].bits == 0x3F80);
  const std::vector<double> many = to_vector(cast<double>(iota<Row>(rows(600'000))));
  CHECK((load_line<float>("F64", many.size(), bytes_of(many)) == Floats(many.begin(), many.end())));
}

// exchange/files_test.py compares every code with ml_dtypes.
TEST_CASE("floats of a byte or less convert to any float type") {
  CHECK(load_line<float>("F8_E4M3", 4, "\x38\xC0\x01\x7E") == Floats{1, -2, 0x1p-9F, 448});
  CHECK(load_line<double>("F8_E8M0", 2, "\x00\xFE"s) == std::vector{0x1p-127, 0x1p127});
  CHECK(load_line<Half>("F8_E5M2", 1, "\xFC")[0].bits == 0xFC00);
  CHECK(load_line<BFloat16>("F8_E4M3FNUZ", 1, "\x7F")[0].bits == 0x4370);
  CHECK(load_line<float>("F4", 4, "\x21\xF7") == Floats{0.5, 1, 6, -6});
  CHECK_THROWS_WITH_AS(load_line<int>("F8_E4M3", 1, "x"), doctest::Contains("load it as floats"), FormatError);
}

TEST_CASE("codes of six bits are read across the pieces of a large file") {
  // From the lowest bit upwards, these are the codes 8, 16, 31 and 33.
  std::string data = "\x08\xF4\x85";
  while (data.size() < 5'000'000) data += data;
  const Floats values = load_line<float>("F6_E2M3", data.size() / 3 * 4, data);
  CHECK(Floats(values.begin(), values.begin() + 4) == Floats{1, 2, 7.5, -0.125});
  CHECK(std::memcmp(values.data(), values.data() + 4, (values.size() - 4) * sizeof(float)) == 0);
}

TEST_CASE("a row of six-bit codes may start and end within a byte") {
  // The codes 1 to 4, twice over, which are eighths.
  const TemporaryFile bytes(file_of("F6_E2M3", "[8,1]", "\x81\x30\x10\x81\x30\x10"));
  const SafeTensors file(bytes.path());
  CHECK(detail::FileRows::format(file, "w") == detail::kernels::WeightFormat::bf16);
  const auto read = detail::FileRows::open(file, "w", detail::kernels::WeightFormat::f32);
  for (const int first : {5, 0, 3, 2}) {
    Floats values(2);
    read(first, 1, values.data());
    CHECK(values == Floats{static_cast<float>(first % 4 + 1) / 8, 0});
  }
}

TEST_CASE("integers convert to any type that holds them") {
  CHECK(load_line<std::int64_t>("I8", 2, "\xFF\x05") == Ints{-1, 5});
  CHECK(load_line<std::int64_t>("U8", 1, "\xFF") == Ints{255});
  CHECK(load_line<std::int64_t>("I16", 1, bytes_of<std::int16_t>({-300})) == Ints{-300});
  CHECK(load_line<int>("U16", 1, "\xFF\xFF") == std::vector{65535});
  CHECK(load_line<std::int64_t>("U32", 1, "\xFF\xFF\xFF\xFF") == Ints{4294967295});
  CHECK(load_line<int>("I64", 1, bytes_of(Ints{-7})) == std::vector{-7});
  CHECK(load_line<Index<Vocab>>("I32", 1, bytes_of<int>({9}))[0].value == 9);
  CHECK(load_line<bool>("BOOL", 3, "\x00\x01\x02"s) == std::vector{false, true, true});
  CHECK_THROWS_WITH_AS(load_line<int>("I64", 1, bytes_of(Ints{1LL << 31})),
                       doctest::Contains("the value 2147483648 does not fit int32_t"), FormatError);
  CHECK_THROWS_AS(load_line<std::int64_t>("U64", 1, bytes_of(Ints{-1})), FormatError);
  CHECK(load_line<std::int8_t>("I8", 2, "\x80\x05") == std::vector<std::int8_t>{-128, 5});
  CHECK_THROWS_AS(load_line<std::int8_t>("U8", 1, "\x80"), FormatError);
  CHECK_THROWS_AS(load_line<std::uint8_t>("I8", 1, "\xFF"), FormatError);
}

TEST_CASE("a wrong request names the file, the tensor and the cause") {
  const TemporaryFile file(file_of("F32", "[2,3]", std::string(24, '\0')));
  const SafeTensors weights(file.path());
  const std::string about = file.path() + ": tensor \"w\": ";
  CHECK(message_of<FormatError>([&] { weights.load<Data<Row>>("model.w"); }) ==
        file.path() + ": tensor \"model.w\": the file has no tensor of this name");
  CHECK(message_of<FormatError>([&] { weights.load<Data<Row>>("ww"); }).find("the closest is \"w\"") !=
        std::string::npos);
  CHECK(message_of<ShapeError>([&] { weights.load<Data<Row>>("w"); }) ==
        about + "its shape is [2, 3], but the rank asked for is 1: [Row]");
  CHECK(message_of<ShapeError>([&] { weights.load<Data<Depth, Heads>>("w"); }) ==
        about + "its shape is [2, 3], but Depth has size 3, not 2");
  CHECK(message_of<ShapeError>([&] { weights.load<Data<Row, Column>>("w", grid(2, 4)); }) ==
        about + "its shape is [2, 3], but Column has size 4, not 3");
  CHECK(message_of<FormatError>([&] { weights.load<Tensor<int, Host, Row, Column>>("w"); }) ==
        about + "its type F32 does not convert to int32_t; load it as floats, and cast<T>() it");
  CHECK_THROWS_WITH_AS(load_line<float>("C64", 1, "12345678"), doctest::Contains("its type C64 is not supported"),
                       FormatError);
}

TEST_CASE("a broken file is refused with its cause") {
  CHECK_THROWS_WITH_AS(SafeTensors("no/such.safetensors"),
                       "no/such.safetensors: cannot read the file: No such file or directory", FormatError);
  CHECK_THROWS_WITH_AS(SafeTensors("."), doctest::Contains("a directory, without model.safetensors"), FormatError);
  const std::string good = file_of("F32", "[2]", std::string(8, '\0'));
  const std::string entry = R"({"dtype":"U8","shape":[2],"data_offsets":[0,2]})";
  const auto with_axes = [&](const std::string& version, const std::string& axes) {
    return with_header(R"({"__metadata__":{"axial.format":")" + version + R"(","axial.axes":"{\"w\":)" + axes +
                           R"(}"},"w":)" + entry + "}",
                       "xy");
  };
  const auto with_blocks = [&](const std::string& format) {
    return with_header(
        R"({"__metadata__":{"axial.format":"2","axial.blocks":"{\"w\":\")" + format + R"(\"}"},"w":)" + entry + "}",
        "xy");
  };
  const std::pair<std::string, const char*> cases[] = {
      {"", "the file has 0 bytes"},
      {good.substr(0, 20), "the file is truncated"},
      {good.substr(0, good.size() - 1), "tensor \"w\": its data ends at byte 8, but the file has only 7"},
      {"version https://git-lfs.github.com/spec/v1\n", "a Git LFS pointer"},
      {"\n<!DOCTYPE html><html></html>", "an HTML or XML page"},
      {bytes_of(Ints{1LL << 42}) + "{}", "the header claims 4398046511104 bytes, but only 2 follow"},
      {with_header("{\"w\":"), "no valid JSON"},
      {with_header("{\"\xFF\":1}"), "no valid JSON"},
      {with_header(R"({"w":[1],"w":2})"), "has the key \"w\" twice"},
      {with_header("[]"), "no JSON object"},
      {with_header(std::string(100'000, '[')), "nested more than 16 deep"},
      {with_header(R"({"w":5})"), "tensor \"w\": it has no string \"dtype\""},
      {with_header(R"({"w":{"dtype":"F32","shape":[0]}})"), "no list \"data_offsets\""},
      {with_header(R"({"w":{"dtype":"U8","shape":[0],"data_offsets":[2,1]}})", "ab"), "[2, 1] are no range"},
      {file_of("F32", "[-1]", ""), "holds -1, which is no size"},
      {file_of("F32", "[3]", "12345678"), "F32[3] needs 12 bytes, but its data_offsets give it 8"},
      {file_of("F4", "[3]", "12"), "F4[3] ends within a byte"},
      {file_of("F6_E2M3", "[4]", "1234"), "F6_E2M3[4] needs 3 bytes, but its data_offsets give it 4"},
      {file_of("F32", "[4611686018427387904,4]", ""), "overflows"},
      {with_header("{\"a\":" + entry + ",\"b\":" + entry + "}", "xy"), R"("a" and "b" overlap)"},
      {with_axes("3", "[]"), "it has Axial's format \"3\", and this release reads up to 2"},
      {with_blocks("q9_9"), "its blocks have the unknown format \"q9_9\""},
      {with_blocks("q8_0"), "U8[2] cannot hold blocks of q8_0"},
      {with_axes("1", "[]"), "the record of its axes does not fit its shape [2]"},
      {with_axes("1", R"([{\"name\":\"T\",\"lengths\":[3],\"parents\":[]}])"), "the lengths [3] of its axis"},
      {with_axes("1", R"([{\"name\":\"T\",\"lengths\":[1,1],\"parents\":[0]}])"), "do not fit its shape"},
  };
  for (const auto& broken : cases) {
    const std::string message = complaint(broken.first);
    CHECK_MESSAGE(message.find(broken.second) != std::string::npos, message);
  }
}

TEST_SUITE_END();

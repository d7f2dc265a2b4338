// A libFuzzer target for the format that AXIAL_FUZZ names. Its first argument is the corpus, which it seeds.
#include <unistd.h>

#include <axial/gguf.hpp>
#include <axial/reflect.hpp>
#include <filesystem>
#include <fstream>

#include "support/axes.hpp"
#include "support/gguf_bytes.hpp"

namespace {

namespace fs = std::filesystem;

std::string format;

/// Where each input becomes a file, beside a shard.
const fs::path& folder() {
  static const fs::path path =
      (fs::exists("/dev/shm") ? "/dev/shm" : fs::temp_directory_path()) / ("axial-fuzz-" + std::to_string(getpid()));
  return path;
}

template <class X>
void try_load(const TensorFile& file, const std::string& name) try {
  const X x = file.load<X>(name);
  // An empty tensor may claim any number of sequences.
  if (detail::element_count(x.shape()) > 0) to_vector(x);
} catch (const FormatError&) {
} catch (const ShapeError&) {
}

using Layer = nn::QuantizedLinear<Column, Row>;

void try_layer(const TensorFile& file, const std::string& name) try {
  file.load<Layer>(name).blocks();
  file.load<Layer>(name, nn::WeightFormat::q4_0);
} catch (const Error&) {
}

template <class T>
void try_value(const Gguf& file, const std::string& key) try {
  if (file.type_of(key).find("array") == 0)
    file.value<std::vector<T>>(key);
  else
    file.value<T>(key);
} catch (const FormatError&) {
}

void load_all(const TensorFile& file) {
  for (const std::string& name : file.names()) {
    try_load<Tensor<double, Host>>(file, name);
    try_load<Tensor<bool, Host, Row>>(file, name);
    try_load<Tensor<Half, Host, Packed<Batch, Time>>>(file, name);
    try_load<Data<Batch, Time>>(file, name);
    try_load<Tensor<int, Host, Time, Batch>>(file, name);
    try_load<Data<Beam, Batch, Hyp>>(file, name);
    try_layer(file, name);
  }
}

void load_gguf(const Gguf& file) {
  load_all(file);
  for (const std::string& key : file.keys()) {
    try_value<bool>(file, key);
    try_value<int>(file, key);
    try_value<double>(file, key);
    try_value<std::string>(file, key);
  }
}

/// The input may claim to be the first of two parts.
void seed_gguf(const fs::path& corpus) {
  namespace g = gguf_bytes;
  std::ofstream(folder() / "input-00002-of-00002.gguf")
      << g::file(g::split_keys(1, 2, 2), {g::tensor("b", {}, 0)}, "1234");
  if (!fs::is_directory(corpus)) return;
  std::ofstream(corpus / "part") << g::file(g::split_keys(0, 2, 2), {g::tensor("a", {2}, 25)}, "1234");
  std::ofstream(corpus / "keys") << g::file(
      {g::key("general.alignment", g::u32, g::raw(8)), g::key("a", g::array, g::items(g::string, 1, g::text("x"))),
       g::key("b", g::array, g::items(g::array, 1, g::items(g::flag, 1, "\1"))), g::key("c", g::f32, g::raw(1.F))});
  for (const auto& info : detail::kernels::weight_formats) {
    const auto inputs = static_cast<std::uint64_t>(std::max<std::int64_t>(info.block_values, 32));
    std::ofstream(corpus / info.name) << g::file({}, {g::tensor("w", {inputs, 2}, info.gguf_type)},
                                                 std::string(512, '1'));
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's own
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** argv) {
  const char* chosen = std::getenv("AXIAL_FUZZ");
  format = chosen ? chosen : "safetensors";
  fs::create_directory(folder());
  std::atexit([] { fs::remove_all(folder()); });
  const auto x = ones(batch_of({2, 1}));
  const std::vector<NamedTensor> tensors{
      {"a", x},
      {"b", transpose<Time, Batch>(cast<int>(x))},
      {"c", copy_time_flattened(x)},
      {"d", ones(Shape<Beam, Batch, Hyp>{Size<Beam>{2}, Size<Batch>{1}, Lengths<Hyp>{1, 2}})}};
  save_safetensors(folder() / "shard", tensors);
  const fs::path corpus = (*argv)[1];
  if (format == "gguf") seed_gguf(corpus);
  if (!fs::is_directory(corpus)) return 0;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const fs::path seed = corpus / ("seed" + std::to_string(i));
    if (format == "safetensors") save_safetensors(seed, {tensors[i], {"e", line<bool>({true})}});
    if (format == "npz") save_npz(seed, {tensors[i]}, i % 2 == 0 ? Compression::none : Compression::deflate);
  }
  if (format == "safetensors") save_parameters(corpus / "blocks", Layer(ones(grid(2, 32)), nn::WeightFormat::q4_0));
  if (format == "npy") save_npy(corpus / "seed", x);
  if (format == "npy")
    std::ofstream(corpus / "turned") << std::string("\x93NUMPY\2\0\x38\0\0\0", 12)
                                     << "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 2)}"
                                     << "12345678";
  if (format == "index") std::ofstream(corpus / "seed") << R"({"metadata":{},"weight_map":{"a":"shard","c":"shard"}})";
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  const fs::path path = folder() / (format == "index"  ? "input.json"
                                    : format == "gguf" ? "input-00001-of-00002.gguf"
                                                       : "input");
  std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char*>(data), static_cast<std::streamsize>(size));
  if (format == "npy")
    load_all(detail::NpyFile(path));
  else if (format == "npz")
    load_all(Npz(path));
  else if (format == "gguf")
    load_gguf(Gguf(path));
  else
    load_all(SafeTensors(path));
  return 0;
} catch (const FormatError&) {
  return 0;
}
// NOLINTEND(readability-identifier-naming)

// Axial's side of files_test.py and gguf_test.py.
//   files read FILE NAME float|integer RANK   prints a tensor's sizes, and then its elements
//   files narrow FILE FORMAT                  the same for the array "a" of rank 3, as that NarrowFloat
//   files write FILE                          saves some tensors in the format that the name's ending gives
//   files layer FILE NAME                     prints the weight of a quantised layer from a GGUF file
//   files keys FILE                           prints the keys of a GGUF file, with their types and values
//   files peak FILE NAME                      prints the bytes of that layer in Q4_0, and the memory that loading took
#include <axial/gguf.hpp>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "support/axes.hpp"

namespace {

template <class X>
void print(const X& x) {
  std::cout.precision(17);
  std::cout << x.shape() << '\n';
  for (const auto value : to_vector(x)) std::cout << value << ' ';
}

template <class X>
void print(const std::filesystem::path& path, const std::string& name) {
  print(path.extension() == ".npy"    ? load_npy<X>(path)
        : path.extension() == ".npz"  ? Npz(path).load<X>(name)
        : path.extension() == ".gguf" ? Gguf(path).load<X>(name)
                                      : SafeTensors(path).load<X>(name));
}

void read_narrow(const std::filesystem::path& path, const std::string& name) {
  const std::map<std::string, NarrowFloat> formats{
      {"float4_e2m1fn", NarrowFloat::float4_e2m1fn},   {"float6_e2m3fn", NarrowFloat::float6_e2m3fn},
      {"float6_e3m2fn", NarrowFloat::float6_e3m2fn},   {"float8_e3m4", NarrowFloat::float8_e3m4},
      {"float8_e4m3", NarrowFloat::float8_e4m3},       {"float8_e4m3b11fnuz", NarrowFloat::float8_e4m3b11fnuz},
      {"float8_e4m3fn", NarrowFloat::float8_e4m3fn},   {"float8_e4m3fnuz", NarrowFloat::float8_e4m3fnuz},
      {"float8_e5m2", NarrowFloat::float8_e5m2},       {"float8_e5m2fnuz", NarrowFloat::float8_e5m2fnuz},
      {"float8_e5m3fnu", NarrowFloat::float8_e5m3fnu}, {"float8_e8m0fnu", NarrowFloat::float8_e8m0fnu},
  };
  using X = Data<Row, Column, Channel>;
  print(path.extension() == ".npy" ? load_npy<X>(path, formats.at(name)) : Npz(path, formats.at(name)).load<X>("a"));
}

template <class T>
void read(const std::string& path, const std::string& name, int rank) {
  if (rank == 0) return print<Tensor<T, Host>>(path, name);
  if (rank == 1) return print<Tensor<T, Host, Row>>(path, name);
  print<Tensor<T, Host, Row, Column, Channel>>(path, name);
}

void write(const std::filesystem::path& path) {
  const auto ragged = from_values(batch_of({3, 1}), {1.5F, 2, 3, -4, junk, junk});
  const auto large = random_normal(rows(100'000), 1);
  if (path.extension() == ".npy") return save_npy(path, large);
  const std::vector<NamedTensor> tensors{{"ragged", ragged},
                                         {"turned", transpose<Time, Batch>(ragged)},
                                         {"half", cast<Half>(ragged)},
                                         {"flags", line<bool>({true, false})},
                                         {"bytes", line<std::uint8_t>({0, 255})},
                                         {"signed", line<std::int8_t>({-128, 127})},
                                         {"größe", full<std::int64_t>(Shape<>{}, -(1LL << 40))},
                                         {"none", zeros<double>(grid(0, 3))},
                                         {"large", large}};
  if (path.extension() == ".npz")
    save_npz(path, tensors, path.stem() == "compressed" ? Compression::deflate : Compression::none);
  else
    save_safetensors(path, tensors, {{"author", "test"}});
}

using Layer = nn::QuantizedLinear<Column, Row>;

template <class T>
void print_value(const Gguf& file, const std::string& key) {
  const bool is_array = file.type_of(key).find("array") == 0;
  for (const auto& value : is_array ? file.value<std::vector<T>>(key) : std::vector<T>{file.value<T>(key)})
    std::cout << ' ' << value;
}

void print_keys(const Gguf& file) {
  std::cout.precision(17);
  for (const std::string& key : file.keys()) {
    const auto has = [&](const char* word) { return file.type_of(key).find(word) != std::string::npos; };
    std::cout << key << ' ' << file.type_of(key);
    if (has("int")) print_value<std::int64_t>(file, key);
    if (has("float")) print_value<double>(file, key);
    if (has("bool")) print_value<bool>(file, key);
    if (has("string")) print_value<std::string>(file, key);
    std::cout << '\n';
  }
}

std::int64_t peak_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  std::int64_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

void print_peak(const std::string& path, const std::string& name) {
  const ThreadLimit one(1);
  const std::int64_t before = peak_bytes();
  const auto layer = Gguf(path).load<Layer>(name, nn::WeightFormat::q4_0);
  std::cout << layer.byte_count() << ' ' << peak_bytes() - before;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.at(0) == "write")
    write(words.at(1));
  else if (words.at(0) == "narrow")
    read_narrow(words.at(1), words.at(2));
  else if (words.at(0) == "layer")
    print(cast<double>(Gguf(words.at(1)).load<Layer>(words.at(2)).weight()));
  else if (words.at(0) == "keys")
    print_keys(Gguf(words.at(1)));
  else if (words.at(0) == "peak")
    print_peak(words.at(1), words.at(2));
  else
    (words.at(3) == "float" ? read<double> : read<std::int64_t>)(words[1], words[2], std::stoi(words.at(4)));
} catch (const FormatError& error) {
  std::cerr << error.what();
  return 3;
}

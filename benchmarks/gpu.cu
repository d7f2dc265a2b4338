// Times the Cuda space for gpu.py, which adds PyTorch and prints the table. The argument is the batch size.
// Each line has a name, Axial's seconds, and those of a device-to-device copy of as many bytes, with tabs between them.
#include <algorithm>
#include <axial/cuda.cuh>
#include <cmath>
#include <iostream>
#include <minilm/model.hpp>

#include "gpu_timing.cuh"

namespace {

using namespace axial;
using Wide = Feature<1024>;

struct Heads : Static<16> {};
struct Depth : Static<64> {};
struct Row : Dynamic {};
struct Column : Dynamic {};
struct Colour : Static<3> {};

template <class X>
std::int64_t bytes_of(const X& x) {
  return detail::element_count(x.shape()) * std::int64_t{sizeof(element_t<X>)};
}

/// A copy that reads and writes `bytes` in all.
double copy_seconds(std::int64_t bytes) {
  const auto from = ones<std::uint8_t, Cuda>(Shape<Row>{Size<Row>{bytes / 2}});
  auto into = zeros_like(from);
  return bench::seconds_on_gpu([&] {
    const auto count = static_cast<std::size_t>(bytes / 2);
    const cudaError_t status =
        cudaMemcpyAsync(into.data(), from.data(), count, cudaMemcpyDeviceToDevice, cuda_stream());
    if (status != cudaSuccess) throw CudaError(cudaGetErrorString(status));
  });
}

template <class X>
void check(const char* name, const X& found, const X& expected) {
  const double tolerance = sizeof(element_t<X>) == 2 ? 1e-2 : 1e-3;
  const auto is_close = [&](double a, double b) { return std::abs(a - b) <= tolerance * std::max(1.0, std::abs(b)); };
  const auto values = to_vector(found);
  if (!std::equal(values.begin(), values.end(), to_vector(expected).begin(), is_close)) {
    throw Error(std::string(name) + ": the result differs from the host's");
  }
}

template <class Function, class... Xs>
void report(const char* name, Function function, const Xs&... xs) {
  const auto expected = function(xs...);
  [&](const auto&... moved) {
    check(name, to<Host>(function(moved...)), expected);
    std::cout << name << '\t' << bench::seconds_on_gpu([&] { function(moved...); }) << '\t'
              << copy_seconds((bytes_of(expected) + ... + bytes_of(xs))) << std::endl;
  }(to<Cuda>(xs)...);
}

template <class T = float, class... Axes>
Tensor<T, Host, Axes...> noise(const Shape<Axes...>& shape) {
  return random_uniform<T>(shape, 1, -2, 2);
}

void report_minilm(int batch) {
  const char* const name = "MiniLM, lines of 8 to 128 tokens";
  std::vector<int> line_lengths;
  for (int i = 0; i < std::max(batch / 4, 1); ++i) line_lengths.push_back(8 + i * 37 % 121);
  const Shape<Batch, Time> shape{Size<Batch>{line_lengths.size()}, Lengths<Time>{line_lengths}};
  const auto ids = cast<Index<minilm::Vocab>>(cast<int>(random_uniform(shape, 1, 0, 30000)));
  minilm::Model<Host> on_host;
  on_host.layers.resize(6);
  randomize_parameters(on_host, 1, 0.05, minilm::published_sizes());
  const auto model = to<Cuda>(on_host);
  const auto moved = to<Cuda>(ids);
  check(name, to<Host>(model(moved)), on_host(ids));
  std::cout << name << '\t' << bench::seconds_on_gpu([&] { model(moved); }) << "\t0" << std::endl;
}

void report_all(int batch) {
  const Shape<Batch, Time, Wide> shape{Size<Batch>{batch}, Size<Time>{512}};
  const auto matrix = [](int rows, int columns) {
    return noise(Shape<Row, Column>{Size<Row>{rows}, Size<Column>{columns}});
  };
  const auto x = noise(shape);
  const auto halves = cast<Half>(x);
  const auto gain = noise(Shape<Wide>{});
  const auto images =
      noise(Shape<Batch, Row, Column, Colour>{Size<Batch>{3 * batch}, Size<Row>{224}, Size<Column>{224}});
  const auto feature_first = [](const auto& a) { return copy_move_axis<Wide, 1>(a); };
  const auto transposed = [](const auto& a) { return copy_move_axis<Column, 0>(a); };
  const auto fused = [](const auto& a, const auto& b, const auto& c) { return eval(relu(lazy(a) * b + c)); };
  const auto standardized = [](const auto& a, const auto& b, const auto& c) { return layer_norm<Wide>(a, b, c); };
  const auto row_softmax = [](const auto& a) { return softmax<Column>(a); };

  report(
      "copy, to time-major", [](const auto& a) { return copy_as_time_major(a); }, x);
  report(
      "copy, heads before time", [](const auto& a) { return copy_move_axis<Heads, 1>(a); },
      noise(Shape<Batch, Time, Heads, Depth>{shape}));
  report("copy, feature before time", feature_first, x);
  report("copy, feature before time, Half", feature_first, halves);
  report("copy, transpose", transposed, matrix(64 * batch, 8192));
  report("copy, odd transpose", transposed, matrix(64 * batch + 1, 8191));
  report(
      "copy, 3 channels first", [](const auto& a) { return copy_move_axis<Colour, 1>(a); }, images);
  report(
      "copy, 3 channels last", [](const auto& a) { return copy_move_axis<Colour, -1>(a); },
      copy_move_axis<Colour, 1>(images));
  report("fused relu(x * gain + bias)", fused, x, gain, gain);
  report("fused relu(x * gain + bias), Half", fused, halves, cast<Half>(gain), cast<Half>(gain));
  report(
      "softmax, 1024", [](const auto& a) { return softmax<Wide>(a); }, x);
  report("softmax, 1000 at run time", row_softmax, matrix(512 * batch, 1000));
  report("softmax, 50257 at run time", row_softmax, matrix(10 * batch, 50257));
  report("layer norm, 1024", standardized, x, gain, gain);
  report("layer norm, 1024, Half", standardized, halves, cast<Half>(gain), cast<Half>(gain));
  report(
      "rms norm, 1024", [](const auto& a, const auto& b) { return rms_norm<Wide>(a, b); }, x, gain);
  report(
      "sum over features", [](const auto& a) { return sum<Wide>(a); }, x);
  report(
      "sum over time", [](const auto& a) { return sum<Time>(a); }, x);
  const auto attend = [](const auto& a, const auto& b) { return attention<Prime<Time>, Depth>(a, b, b); };
  const Shape<Batch, Heads, Time, Depth> heads{Size<Batch>{std::max(batch / 16, 1)}, Size<Time>{4 * batch}};
  report("attention, 16 heads of 64", attend, noise(heads), rename<Time, Prime<Time>>(noise(heads) / 2));
  report_minilm(batch);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    // As PyTorch does, keep all freed memory.
    set_cache_limit(SIZE_MAX);
    report_all(argc > 1 ? std::stoi(argv[1]) : 128);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

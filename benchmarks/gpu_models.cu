// Times what models do, for gpu.py, with lines as in gpu.cu. The elements are BFloat16 unless a name says otherwise.
// Arguments choose among the groups of rows that `main` lists. A group that fails does not stop the others.
//
// Against the emulator, CUDA's calls are only counted. It then prints the host's own time, and the counts.
#include <axial/cuda.cuh>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <set>

#include "gpu_timing.cuh"
#include "models/bert.hpp"
#include "models/inputs.hpp"
#include "models/llama.hpp"

#ifdef AXIAL_EMULATED
#include <emulator.hpp>
#endif

namespace {

using namespace bench;
namespace cuda = detail::kernels::cuda;

struct Heads : Static<16> {};
struct Row : Dynamic {};
struct Column : Dynamic {};
struct Inner : Dynamic {};
struct Best : Static<50> {};
struct Down : Static<3> {};
struct Across : Static<3> {};
struct Maps : Static<128> {};
struct State : Static<512> {};
using Key = Prime<Time>;

/// How long the bandwidth of a large copy, which reads and writes, takes to read that many `bytes`.
[[maybe_unused]] double seconds_to_read(std::int64_t bytes) {
  constexpr std::size_t size = 1 << 29;
  const cuda::Buffer from(size);
  const cuda::Buffer to(size);
  return seconds_on_gpu([&] { cuda::copy_on_device(to.data(), from.data(), size); }) * static_cast<double>(bytes) /
         (2 * size);
}

/// `bytes` are those that the work must read, if they are what limits it.
template <class Work>
void report_time(const std::string& name, Work work, [[maybe_unused]] std::int64_t bytes = 0) {
  const double seconds = seconds_on_gpu(work);
#ifdef AXIAL_EMULATED
  emulator::record() = {};
  work();
  const emulator::Record& calls = emulator::record();
  std::cout << std::left << std::setw(60) << name << std::right << std::fixed << std::setprecision(3) << std::setw(9)
            << seconds * 1e3 << std::setw(10) << calls.launches + calls.copies + calls.products + calls.convolutions
            << std::setw(9) << calls.uploads << std::setw(7) << calls.waits << std::endl;
#else
  std::cout << name << '\t' << seconds << '\t' << (bytes > 0 ? seconds_to_read(bytes) : 0) << std::endl;
#endif
}

/// Throws unless the error is a small part of the result.
template <class X>
void check(const std::string& name, const X& found, const X& expected) {
  const auto values = to_vector(found);
  const auto wanted = to_vector(expected);
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    error += std::pow(values[i] - wanted[i], 2);
    size += std::pow(wanted[i], 2);
  }
  const double share = std::sqrt(error / size);
  if (!(share < (sizeof wanted[0] == 2 ? 5e-2 : 1e-4)))
    throw Error(name + ": the result is off by " + std::to_string(share) + " of its size");
}

/// Checks `function` against the host, and times it.
template <class Function, class... Xs>
void report(const std::string& name, Function function, const Xs&... xs) {
#ifndef AXIAL_EMULATED
  check(name, to<Host>(function(xs...)), function(to<Host>(xs)...));
#endif
  report_time(name, [&] { function(xs...); });
}

template <class T = BFloat16, class... Axes>
Tensor<T, Cuda, Axes...> noise(const Shape<Axes...>& shape, std::uint64_t seed = 1) {
  return random_uniform<T, Cuda>(shape, seed, -1, 1);
}

template <int Depth, class... Options>
void report_attention(const std::string& name, const Shape<Batch, Time>& lines, Options... options) {
  const Shape<Batch, Time, Heads, Feature<Depth>> shape{lines};
  const auto q = noise(shape);
  const auto k = rename<Time, Key>(noise(shape, 2));
  const auto v = rename<Time, Key>(noise(shape, 3));
  const auto attend = [=](const auto& a, const auto& b, const auto& c) {
    return attention<Key, Feature<Depth>>(a, b, c, options...);
  };
  report(name, attend, q, k, v);
  const detail::Preferring<&cuda::Preferences::avoids_wgmma> older;
  report(name + ", mma.sync", attend, q, k, v);
}

void report_attentions() {
  report_attention<64>("attention, 8x2048, 16 heads of 64", full_lines(8, 2048));
  report_attention<128>("attention, 4x4096, depth 128, causal", full_lines(4, 4096), causal<Time>);
  report_attention<64>("attention, 32 ragged lines to 1024", ragged_lines(32, 1024));
}

void report_products() {
  const Size<Inner> side{4096};
  report(
      "dot, 4096^3", [](const auto& a, const auto& b) { return dot<Inner>(a, b); },
      noise(Shape<Row, Inner>{Size<Row>{4096}, side}), noise(Shape<Inner, Column>{side, Size<Column>{4096}}));
  using Narrow = Feature<1024>;
  nn::Linear<Narrow, Column, BFloat16, Cuda> layer;
  randomize_parameters(layer, 1, 0.03, Shape<Column>{Size<Column>{4096}});
  report(
      "Linear and GELU, 8192x1024x4096", [](const auto& f, const auto& x) { return f(x, nn::Activation::gelu); }, layer,
      noise(Shape<Batch, Time, Narrow>{full_lines(1, 8192)}));
  report(
      "Linear 1024x4096, 64 ragged lines to 256", [](const auto& f, const auto& x) { return f(x); }, layer,
      noise(Shape<Batch, Time, Narrow>{ragged_lines(64, 256)}));
}

void report_lines() {
  const auto logits = noise<float>(Shape<Row, Column>{Size<Row>{8}, Size<Column>{128256}});
  report(
      "top_k, 50 of 8x128256 floats", [](const auto& x) { return top_k<Column, Best>(x).values; }, logits);
  report(
      "cumsum of 8x128256 floats", [](const auto& x) { return cumsum<Column>(x); }, logits);
  report(
      "softmax of 8x128256 floats", [](const auto& x) { return softmax<Column>(x); }, logits);
  report(
      "gather of 8192 rows", [](const auto& x, const auto& ids) { return gather(x, ids); },
      noise(Shape<bert::Vocab, bert::Hidden>{}), to<Cuda>(some_ids<bert::Vocab>(full_lines(1, 8192))));
  report(
      "random_normal, 32 million",
      [](const auto& x) { return random_normal<BFloat16, space_t<decltype(x)>>(x.shape(), 1); },
      noise(Shape<Row>{Size<Row>{1 << 25}}));
}

void report_windows() {
  using Rows = Sliding<Row, Down, 1, SamePadding>;
  using Columns = Sliding<Column, Across, 1, SamePadding>;
  using Channel = Feature<128>;
  const auto images = noise(Shape<Batch, Row, Column, Channel>{Size<Batch>{64}, Size<Row>{56}, Size<Column>{56}});
  const auto weight = noise(Shape<Maps, Down, Across, Channel>{});
  const auto convolve = [](const auto& x, const auto& w) { return conv<Channel, Rows, Columns>(x, w); };
  report("convolution 3x3, 64x56x56x128", convolve, images, weight);
  {
    const detail::Preferring<&cuda::Preferences::avoids_cudnn> own;
    report("convolution 3x3, without cuDNN", convolve, images, weight);
  }
  report(
      "depthwise 3x3", [](const auto& x, const auto& w) { return conv<Rows, Columns>(x, w); }, images,
      noise(Shape<Down, Across, Channel>{}));
  report(
      "max pool 3x3, stride 2",
      [](const auto& x) {
        return max_pool<Windowed<Row, 3, 2, Padding<1, 1>>, Windowed<Column, 3, 2, Padding<1, 1>>>(x);
      },
      images);
  nn::Lstm<Feature<512>, State, float, Cuda> lstm;
  randomize_parameters(lstm, 1, 0.03);
  report(
      "LSTM of 512 in float, 64 ragged lines to 200", [](const auto& f, const auto& x) { return f(x).outputs; }, lstm,
      noise<float>(Shape<Batch, Time, Feature<512>>{ragged_lines(64, 200)}));
}

void report_bert() {
  const auto model = random_model<bert::Model<Cuda>>(12);
  const auto batch = to<Cuda>(some_ids<bert::Vocab>(ragged_lines(64, 512)));
  const auto line = to<Cuda>(some_ids<bert::Vocab>(full_lines(1, 32)));
  report(
      "BERT-base, 64 ragged lines to 512", [](const auto& m, const auto& ids) { return m.padded(ids); }, model, batch);
  auto step = cuda_capture([&](const auto& ids) { return model.padded(ids); }, line);
#ifndef AXIAL_EMULATED
  check("BERT-base, packed", model.packed(batch), model.padded(batch));
  check("BERT-base, captured", step(line), model.padded(line));
#endif
  report_time("BERT-base, 64 ragged lines to 512, packed", [&] { model.packed(batch); });
  report_time("BERT-base, one line of 32", [&] { model.padded(line); });
  report_time("BERT-base, one line of 32, captured", [&] { step(line); });
}

void report_decoder() {
  constexpr int seen = 512;
  // The caches are cut back after this many tokens.
  constexpr int room = 64;
  const auto model = random_model<llama::Model<Cuda>>(16);
  const auto prompt = to<Cuda>(some_ids<llama::Vocab>(full_lines(1, seen)));
  const auto token = to<Cuda>(some_ids<llama::Vocab>(full_lines(1, 1)));
  auto caches = model.make_caches(1, seen + room);
  const auto cut_to = [&](int length) {
    for (auto& cache : caches) cache.truncate(length);
  };
  const auto decode = [&](const auto& ids) { return model(ids, caches); };
  auto read = cuda_capture(decode, prompt);
  auto step = cuda_capture(decode, token);
#ifndef AXIAL_EMULATED
  const auto on_host = to<Host>(model);
  auto host_caches = on_host.make_caches(1, seen + 1);
  check("the decoder's prompt", to<Host>(read(prompt)), on_host(to<Host>(prompt), host_caches));
  check("the decoder's token", to<Host>(step(token)), on_host(to<Host>(token), host_caches));
#endif
  report_time("decoder of 1B, a prompt of 512", [&] { cut_to(0), decode(prompt); });
  report_time("decoder of 1B, a prompt of 512, captured", [&] { cut_to(0), read(prompt); });
  int tokens = 0;
  const auto make_room = [&] {
    if (tokens++ % room == 0) cut_to(seen);
  };
  report_time("decoder of 1B, one token", [&] { make_room(), decode(token); });
  // One row of the embedding is read.
  const std::int64_t bytes =
      2 * (parameter_count(model) - size<llama::Vocab>(model.words) * size<llama::Hidden>(model.words));
  report_time(
      "decoder of 1B, one token, captured", [&] { make_room(), step(token); }, bytes);
  const detail::Preferring<&cuda::Preferences::avoids_early_starts> in_turn;
  cut_to(seen);
  auto plain_step = cuda_capture(decode, token);
  report_time(
      "decoder of 1B, one token, no early starts", [&] { make_room(), plain_step(token); }, bytes);
}

/// 16 million weights of about the size that keeps a vector's norm.
std::vector<std::uint8_t> some_blocks(nn::WeightFormat format) {
  const Shape<llama::Inner, llama::Hidden> shape;
  if (detail::kernels::info_of(format).is_writable)
    return nn::QuantizedLinear<llama::Hidden, llama::Inner>(random_normal<float>(shape, 1) * 0.02F, format).blocks();
  // Any bytes are blocks. These make every `Half` among them small.
  std::vector<std::uint8_t> bytes = some_blocks(nn::WeightFormat::q8_0);
  bytes.resize(static_cast<std::size_t>(detail::kernels::bytes_of(format, detail::element_count(shape))));
  for (std::size_t i = 1; i < bytes.size(); i += 2) bytes[i] &= 0x87;
  return bytes;
}

/// The products of a billion weights, in pairs as in a decoder's feed-forward layers, as one graph.
void report_quantized() {
  using llama::Hidden, llama::Inner, nn::WeightFormat;
  using Pair = std::pair<nn::QuantizedLinear<Hidden, Inner, Cuda>, nn::QuantizedLinear<Inner, Hidden, Cuda>>;
  for (const auto format :
       {WeightFormat::bf16, WeightFormat::q8_0, WeightFormat::q4_0, WeightFormat::q4_k, WeightFormat::q6_k}) {
    const std::vector<std::uint8_t> blocks = some_blocks(format);
    std::vector<Pair> pairs(32);
    for (Pair& pair : pairs) pair = {{{}, blocks, format}, {{}, blocks, format}};
    const auto run = [&](auto x) {
      for (const Pair& pair : pairs) x = pair.second(pair.first(x), nn::Activation::tanh);
      return x;
    };
    for (const int rows : {1, 8, 32, 512}) {
      const std::string name = std::string("1B weights in ") + detail::kernels::name_of(format) + ", " +
                               std::to_string(rows) + (rows == 1 ? " row" : " rows");
      const auto x = noise<float>(Shape<Row, Hidden>{Size<Row>{rows}});
#ifndef AXIAL_EMULATED
      check(name, to<Host>(pairs[0].first(x)), dot<Hidden>(to<Host>(x), to<Host>(pairs[0].first.weight())));
#endif
      auto step = cuda_capture(run, x);
      report_time(
          name, [&] { step(x); }, static_cast<std::int64_t>(2 * pairs.size() * blocks.size()));
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
#ifdef AXIAL_EMULATED
  emulator::settings().only_counts = true;
  std::cout << std::left << std::setw(60) << "work"
            << " host, ms  launches  uploads  waits\n";
#endif
  const std::pair<std::string, void (*)()> groups[] = {
      {"attention", report_attentions}, {"products", report_products}, {"lines", report_lines},
      {"windows", report_windows},      {"bert", report_bert},         {"decoder", report_decoder},
      {"quantized", report_quantized}};
  std::set<std::string> chosen(argv + 1, argv + argc);
  int status = 0;
  for (const auto& [name, run] : groups) {
    if (argc > 1 && chosen.erase(name) == 0) continue;
    try {
      // As PyTorch does, keep all freed memory, and do not wait to check ids.
      set_cache_limit(SIZE_MAX);
      const CudaDeferredChecks deferred;
      run();
    } catch (const std::exception& error) {
      std::cerr << error.what() << '\n';
      status = 1;
    }
  }
  for (const auto& name : chosen) {
    std::cerr << "there is no group named " << name << '\n';
    status = 1;
  }
  return status;
}

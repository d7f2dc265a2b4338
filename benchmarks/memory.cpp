// The time and the peak memory of loading files, and the peak memory of models. Each case is a process of its own.
// The argument is MiniLM's weights, if they are there.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <minilm/encoder.hpp>

#include "compare.hpp"
#include "lines.hpp"

namespace {

using namespace axial;

struct Row : Dynamic {};

/// The most megabytes that a child has while it does `work`.
double peak_of(const std::function<void()>& work) {
  (void)std::fflush(stdout);
  if (fork() == 0) {
    work();
    (void)std::fflush(stdout);
    _exit(0);
  }
  int status = 0;
  rusage usage{};
  if (wait4(-1, &status, 0, &usage) < 0 || status != 0) throw std::runtime_error("a case has failed");
  return static_cast<double>(usage.ru_maxrss) * 1024e-6;
}

double added_by(const std::function<void()>& work) {
  return peak_of(work) - peak_of([] {});
}

/// The least of three, as the first finds no memory ready.
template <class Work>
double seconds_of(Work work) {
  const bench::Side timed = bench::side("", work);
  return std::min({timed.time(1), timed.time(1), timed.time(1)});
}

void report_file(const std::string& format, std::int64_t megabytes) {
  const std::string path =
      std::filesystem::temp_directory_path() / ("axial-" + std::to_string(getpid()) + '.' + format);
  const std::int64_t count = megabytes * 250'000;
  peak_of([&] {
    const auto x = full(Shape<Row>{Size<Row>{count}}, 0.5);
    format == "npy"   ? save_npy(path, x)
    : format == "npz" ? save_npz(path, {{"x", x}})
                      : save_safetensors(path, {{"x", x}});
  });
  const double peak = added_by([&] {
    set_cache_limit(0);
    const double loading = seconds_of([&] {
      const auto x = format == "npy"   ? load_npy<Data<Row>>(path)
                     : format == "npz" ? Npz(path).load<Data<Row>>("x")
                                       : SafeTensors(path).load<Data<Row>>("x");
      if (x.at(Index<Row>{count - 1}) != 0.5) std::abort();
    });
    const double reading = seconds_of([&] {
      const std::unique_ptr<char[]> bytes(new char[static_cast<std::size_t>(4 * count)]);
      std::ifstream(path, std::ios::binary).read(bytes.get(), 4 * count);
    });
    std::printf("| load %s, %d MB | %.0f ms, %.2f of a plain read's ", format.c_str(), static_cast<int>(megabytes),
                1e3 * loading, loading / reading);
  });
  std::filesystem::remove(path);
  std::printf("| %.0f MB | %.2f of the file |\n", peak, peak / static_cast<double>(megabytes));
}

void report_minilm(const std::string& path) {
  const double peak =
      added_by([&] { minilm::host_encoder(SafeTensors(path))(minilm::make_batch(bench::make_lines(32, 8, 128))); });
  // At their most, the activations are the feed-forward block's input, its inner tensor and its output, all padded.
  const double needed =
      1e-6 * (static_cast<double>(std::filesystem::file_size(path)) + 4.0 * 32 * 128 * (384 + 1536 + 384));
  std::printf("| MiniLM, 32 lines of 8 to 128 tokens | | %.0f MB | %.2f of its weights and activations |\n", peak,
              peak / needed);
}

void report_attention(int length) {
  const double peak = added_by([&] {
    const auto x = random_normal(Shape<Time, minilm::Heads, minilm::Depth>{Size<Time>{length}}, 1);
    const auto keys = rename<Time, Prime<Time>>(x);
    bench::use(attention<Prime<Time>, minilm::Depth>(x, keys, keys));
  });
  std::printf("| attention, 12 heads of 32, length %d | | %.1f MB | %.1f kB for each position |\n", length, peak,
              1e3 * peak / length);
}

}  // namespace

int main(int argc, char** argv) try {
  const ThreadLimit limit(1);
  std::printf("| Work | Time | Peak memory | That is |\n| --- | --- | ---: | --- |\n");
  for (const char* format : {"safetensors", "npy", "npz"}) {
    for (const int megabytes : {100, 1000}) report_file(format, megabytes);
  }
  if (argc > 1 && std::filesystem::exists(argv[1])) report_minilm(argv[1]);
  for (const int length : {512, 5120}) report_attention(length);
} catch (const std::exception& error) {
  (void)std::fprintf(stderr, "memory: %s\n", error.what());
  return 1;
}

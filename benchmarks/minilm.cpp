// MiniLM against PyTorch, which runs in a child process and takes turns with us.
#include <cmath>
#include <minilm/encoder.hpp>

#include "compare.hpp"
#include "peer.hpp"

namespace bench {
namespace {

/// `count` lines whose lengths are spread evenly from `shortest` to `longest`, in no order.
std::vector<std::vector<int>> make_lines(int count, int shortest, int longest) {
  std::vector<std::vector<int>> lines;
  for (int i = 0; i < count; ++i) {
    auto& line = lines.emplace_back(shortest + i * 13 % count * (longest - shortest) / std::max(count - 1, 1));
    for (std::size_t t = 0; t < line.size(); ++t) line[t] = 1000 + (i * 7919 + static_cast<int>(t) * 104729) % 29000;
  }
  return lines;
}

void run_case(benchmark::State& state, const std::vector<std::string>& command,
              const std::vector<std::vector<int>>& lines) {
  const auto model = minilm::host_encoder(command[2] + "/model.safetensors");
  const auto ids = minilm::make_batch(lines);
  Peer peer(command);
  std::string request = "embed ";
  for (const auto& line : lines) {
    for (const int id : line) request += std::to_string(id) + ' ';
    request += ';';
  }
  const std::vector<double> expected = peer.ask(request);
  const std::vector<float> found = to_vector(model(ids));
  if (expected.size() != found.size()) return give_up(state, "PyTorch did not run");
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (!(std::abs(found[i] - expected[i]) < 1e-4)) return give_up(state, "wrong result");
  }
  compare_timed(
      state, "PyTorch", [&] { return seconds_of([&] { benchmark::DoNotOptimize(model(ids).data()); }); },
      [&] { return peer.ask("time").at(0); });
}

}  // namespace

void register_minilm(const Peers& peers) {
  const std::vector<std::string> command{peers.python, peers.scripts + "/minilm_peer.py",
                                         peers.models + "/all-MiniLM-L6-v2", std::to_string(threads())};
  benchmark::RegisterBenchmark("MiniLM, 32 lines of 8 to 128 tokens", run_case, command, make_lines(32, 8, 128))
      ->Iterations(7);
  benchmark::RegisterBenchmark("MiniLM, 1 line of 16 tokens", run_case, command, make_lines(1, 16, 16))
      ->Iterations(101);
}

}  // namespace bench

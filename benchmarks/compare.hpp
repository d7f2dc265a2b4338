// Times Axial and a peer in turns, so that both meet the same noise.
#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <string>
#include <vector>

namespace bench {

template <class Work>
double seconds_of(Work&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  benchmark::ClobberMemory();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

/// Each side runs twice in a turn, and the second run counts: it finds the caches as it would in a loop of its own.
/// The two functions return the seconds that they took.
template <class Ours, class Peer>
void compare_timed(benchmark::State& state, const char* peer_name, Ours ours, Peer peer) {
  std::vector<double> our_times;
  std::vector<double> peer_times;
  std::vector<double> ratios;
  while (state.KeepRunning()) {
    ours();
    our_times.push_back(ours());
    peer();
    peer_times.push_back(peer());
    ratios.push_back(our_times.back() / peer_times.back());
  }
  state.SetLabel(peer_name);
  state.counters["axial_seconds"] = median(our_times);
  state.counters["peer_seconds"] = median(peer_times);
  // The ratio within each turn holds up when the machine's speed changes between turns.
  state.counters["ratio"] = median(ratios);
}

template <class Ours, class Peer>
void compare(benchmark::State& state, const char* peer_name, Ours ours, Peer peer) {
  compare_timed(
      state, peer_name, [&] { return seconds_of(ours); }, [&] { return seconds_of(peer); });
}

/// Ends a benchmark whose result is wrong, or whose peer did not run.
inline void give_up(benchmark::State& state, const char* reason) {
  state.SetLabel(reason);
  state.SkipWithError(reason);
}

/// For Axial and its peers alike: `AXIAL_BENCH_THREADS`, or 1.
inline int threads() {
  const char* text = std::getenv("AXIAL_BENCH_THREADS");
  return text ? std::max(static_cast<int>(std::strtol(text, nullptr, 10)), 1) : 1;
}

void register_kernels();

struct Peers {
  /// It has PyTorch and transformers.
  std::string python;
  /// The folders with the peers' scripts, and with a folder for each model.
  std::string scripts;
  std::string models;
};

void register_minilm(const Peers& peers);
void register_whisper(const Peers& peers);

}  // namespace bench

#include "windows.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace whisper {
namespace {

constexpr std::ptrdiff_t second = sample_rate;

}  // namespace

Samples cut_window(Samples& samples) {
  constexpr std::ptrdiff_t moment = second / 5;
  const auto begin = samples.begin();
  if (samples.end() - begin <= 30 * second) return std::exchange(samples, {});
  auto quietest = begin;
  double least = INFINITY;
  // The last window keeps a second at least: the model invents words for a scrap.
  const auto last = std::min(begin + 30 * second, samples.end() - second) - moment;
  for (auto start = begin + 25 * second; start <= last; start += moment / 4) {
    const double energy = std::inner_product(start, start + moment, start, 0.0);
    if (energy > least) continue;
    least = energy;
    quietest = start;
  }
  Samples window(begin, quietest + moment / 2);
  samples.erase(begin, quietest + moment / 2);
  return window;
}

Samples read_window(AudioReader& reader, Samples& ahead) {
  while (ahead.size() < 31 * second && reader.read(ahead)) continue;
  return cut_window(ahead);
}

}  // namespace whisper

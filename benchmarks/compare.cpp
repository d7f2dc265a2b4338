#include "compare.hpp"

#include <omp.h>

#include <algorithm>
#include <axial/backend/host/space.hpp>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <regex>
#include <thread>
#include <utility>

namespace bench {
namespace {

// The least time for one side's part of a turn, and about the time for all turns.
constexpr double shortest_timing = 0.004;
constexpr double all_turns = 1.5;

const std::string alone = "1 thread";

struct Timed : Side {
  int runs = 1;
  double estimate = 0;
  std::vector<double> times = {};
};

double median(std::vector<double> values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

/// Idle threads spin for a while, and would take a core from the next side.
void settle(int threads) {
  if (threads > 1) std::this_thread::sleep_for(std::chrono::milliseconds(25));
}

std::vector<Timed> fastest_of_each(const std::vector<Side>& sides, int threads) {
  std::vector<Timed> chosen;
  for (const Side& side : sides) {
    settle(threads);
    Timed next{side};
    while ((next.estimate = side.time(next.runs) / next.runs) * next.runs < shortest_timing) next.runs *= 2;
    for (int i = 0; i < 4 && next.estimate < 0.1; ++i)
      next.estimate = std::min(next.estimate, side.time(next.runs) / next.runs);
    const auto same =
        std::find_if(chosen.begin(), chosen.end(), [&](const Timed& other) { return other.name == side.name; });
    if (same == chosen.end())
      chosen.push_back(next);
    else if (next.estimate < same->estimate)
      *same = next;
  }
  return chosen;
}

void take_turns(std::vector<Timed>& sides, int threads) {
  double turn = 0;
  for (const Timed& side : sides) turn += 2 * side.runs * side.estimate + (threads > 1 ? 0.025 : 0);
  const int turns = std::clamp(static_cast<int>(all_turns / turn), turn > 4 ? 3 : 7, 25) | 1;
  for (int i = 0; i < turns; ++i) {
    for (Timed& side : sides) {
      settle(threads);
      // It then finds the caches as it would in a loop of its own.
      if (side.estimate < 0.1) side.time(side.runs);
      side.times.push_back(side.time(side.runs) / side.runs);
    }
  }
}

/// The ratio within each turn holds up when the machine's speed changes between turns.
double speed_over(const Timed& ours, const Timed& other) {
  std::vector<double> ratios(ours.times.size());
  std::transform(other.times.begin(), other.times.end(), ours.times.begin(), ratios.begin(), std::divides<>());
  return median(ratios);
}

std::string formatted(const char* format, double number) {
  char text[32];
  (void)std::snprintf(text, sizeof text, format, number);
  return text;
}

std::string duration(double seconds) {
  return seconds < 1e-6   ? formatted("%.0f ns", seconds * 1e9)
         : seconds < 1e-3 ? formatted("%.3g µs", seconds * 1e6)
         : seconds < 1    ? formatted("%.3g ms", seconds * 1e3)
                          : formatted("%.3g s", seconds);
}

void print_head() {
  std::printf(
      "| Work | Threads | Axial | Its speed over that of | Targets missed |\n| --- | ---: | ---: | --- | --- |\n");
}

void measure(const Case& work, int threads) {
  omp_set_num_threads(threads);
  std::vector<Side> all = work.prepare(threads);
  std::vector<Target> targets = work.targets;
  if (threads > 1) {
    all.push_back({alone, [ours = all.front()](int runs) {
                     const axial::ThreadLimit one(1);
                     return ours.time(runs);
                   }});
    targets.push_back({alone, work.gain});
  }
  std::vector<Timed> sides = fastest_of_each(all, threads);
  take_turns(sides, threads);

  std::vector<std::pair<double, std::string>> speeds;
  for (std::size_t i = 1; i < sides.size(); ++i) speeds.emplace_back(speed_over(sides[0], sides[i]), sides[i].name);
  std::sort(speeds.begin(), speeds.end());
  std::string others;
  std::string missed;
  for (const auto& [speed, name] : speeds)
    others += (others.empty() ? "" : ", ") + name + formatted(speed < 10 ? " %.2f" : " %.0f", speed);
  for (const Target& target : targets) {
    const auto rival = std::find_if(speeds.begin(), speeds.end(), [&](const auto& other) {
      return target.side == "best" ? other.second != "memcpy" && other.second != alone : other.second == target.side;
    });
    if (rival != speeds.end() && std::round(100 * rival->first) < std::round(100 * target.speed))
      missed += (missed.empty() ? "" : ", ") + rival->second + formatted(" %.2f", target.speed);
  }
  std::printf("| %s | %d | %s | %s | %s |\n", work.name.c_str(), threads, duration(median(sides[0].times)).c_str(),
              others.c_str(), missed.c_str());
  (void)std::fflush(stdout);
}

}  // namespace

void check(const std::string& side, const std::vector<float>& found, const std::vector<float>& expected,
           double tolerance) {
  if (!std::equal(found.begin(), found.end(), expected.begin(), expected.end(),
                  [&](float a, float b) { return std::abs(a - b) <= tolerance; }))
    throw std::runtime_error("the result of " + side + " is wrong");
}

bool measure_matching(const Cases& cases, const std::string& pattern) {
  const std::regex filter(pattern, std::regex::icase);
  bool all_ran = true;
  bool has_head = false;
  for (const Case& work : cases) {
    for (int threads = 1; threads <= (work.gain < 0 ? 1 : 2); ++threads) {
      if (!std::regex_search(work.name + "; " + std::to_string(threads), filter)) continue;
      if (!std::exchange(has_head, true)) print_head();
      try {
        measure(work, threads);
      } catch (const std::exception& error) {
        std::cerr << "bench: " << work.name << ": " << error.what() << '\n';
        all_ran = false;
      }
    }
  }
  return all_ran;
}

}  // namespace bench

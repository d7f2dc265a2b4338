#pragma once

#include <chrono>
#include <iostream>
#include <numeric>
#include <vector>

#include "common/ranks.hpp"
#include "formatted.hpp"
#include "recipe.hpp"

namespace train {

/// Shows on standard error how far a run is. In a terminal, the line is renewed twice a second.
class Progress {
 public:
  Progress(const Recipe& recipe, std::size_t step) : recipe_(recipe), start_{step}, shown_{step} {}

  /// A line that `stays` is always shown. Its loss is the mean since the line before.
  void show(const std::vector<float>& losses, bool stays) {
    const Moment now{losses.size()};
    if (!stays && (!is_terminal_ || now.seconds_since(shown_) < 0.5)) return;
    const auto steps = static_cast<double>(now.step - shown_.step);
    const double loss = std::accumulate(&losses[shown_.step], losses.data() + now.step, 0.0) / steps;
    const double seconds_a_step = now.seconds_since(start_) / static_cast<double>(now.step - start_.step);
    const auto left = static_cast<long>(seconds_a_step * static_cast<double>(recipe_.steps - now.step));
    std::cerr << formatted("step %zu of %zu: loss %.4f, %.0f words a second, %ld:%02ld left%s%c", now.step,
                           recipe_.steps, loss, static_cast<double>(recipe_.batch_size) / seconds_a_step, left / 60,
                           left % 60, is_terminal_ ? "\033[K" : "", stays ? '\n' : '\r');
    shown_ = now;
  }

 private:
  struct Moment {
    std::size_t step;
    std::chrono::steady_clock::time_point time = std::chrono::steady_clock::now();

    double seconds_since(const Moment& other) const { return std::chrono::duration<double>(time - other.time).count(); }
  };

  Recipe recipe_;
  Moment start_, shown_;
  bool is_terminal_ = examples::is_terminal(STDERR_FILENO);
};

}  // namespace train

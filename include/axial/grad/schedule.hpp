// The learning rate as a function of the step. Steps count from 0.
#pragma once

#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>

namespace axial::optim {

/// A constant rate, or any function from the step to the rate.
class Schedule {
 public:
  /// Throws `Error` for a rate that is negative or not finite.
  Schedule(double rate);

  template <class F,
            std::enable_if_t<!std::is_same_v<F, Schedule> && std::is_invocable_r_v<double, F&, std::int64_t>, int> = 0>
  Schedule(F rate_of) : rate_of_(std::move(rate_of)) {}

  /// Throws `Error` if the function gives a rate that is negative or not finite.
  double operator()(std::int64_t step) const;

 private:
  std::function<double(std::int64_t)> rate_of_;
};

// In a warm-up, step `n` has the rate `peak * (n + 1) / warmup_steps`. There may be 0 such steps. Each function throws
// `Error` for an argument that makes no sense.

/// After the warm-up, half a cosine from `peak` to `last`, which is the rate from `total_steps` on.
Schedule warmup_cosine(double peak, std::int64_t warmup_steps, std::int64_t total_steps, double last = 0);

/// The same with a straight line.
Schedule warmup_linear(double peak, std::int64_t warmup_steps, std::int64_t total_steps, double last = 0);

/// After the warm-up, `peak`.
Schedule warmup_constant(double peak, std::int64_t warmup_steps);

/// After the warm-up, `peak * sqrt(warmup_steps / (n + 1))`. It needs at least one step of warm-up.
Schedule warmup_inverse_sqrt(double peak, std::int64_t warmup_steps);

/// `first`, multiplied by `factor` after every `period` steps.
Schedule step_decay(double first, std::int64_t period, double factor);

}  // namespace axial::optim

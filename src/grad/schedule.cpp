#include <algorithm>
#include <axial/grad/schedule.hpp>

#include "option_checks.hpp"

namespace axial::optim {
namespace {

using detail::training::check_not_negative;

void check_step_count(const char* operation, const char* name, std::int64_t count, std::int64_t least) {
  if (count < least) detail::fail<Error>(operation, {name, " is ", count, ", but must be at least ", least});
}

/// A warm-up, and then `later(step)`.
template <class Later>
Schedule warmed_up(const char* operation, double peak, std::int64_t warmup_steps, Later later) {
  check_not_negative(operation, "peak", peak);
  check_step_count(operation, "warmup_steps", warmup_steps, 0);
  return [=](std::int64_t step) {
    return step < warmup_steps ? peak * static_cast<double>(step + 1) / static_cast<double>(warmup_steps) : later(step);
  };
}

/// `share_left(progress)` falls from 1 to 0 as the progress goes from 0 to 1.
Schedule annealed(const char* operation, double peak, std::int64_t warmup_steps, std::int64_t total_steps, double last,
                  double (*share_left)(double)) {
  check_not_negative(operation, "last", last);
  check_step_count(operation, "total_steps", total_steps, warmup_steps);
  return warmed_up(operation, peak, warmup_steps, [=](std::int64_t step) {
    if (step >= total_steps) return last;
    const double progress = static_cast<double>(step - warmup_steps) / static_cast<double>(total_steps - warmup_steps);
    return last + (peak - last) * share_left(progress);
  });
}

}  // namespace

Schedule::Schedule(double rate) : rate_of_([rate](std::int64_t /*step*/) { return rate; }) {
  check_not_negative("Schedule", "the rate", rate);
}

double Schedule::operator()(std::int64_t step) const {
  if (!rate_of_) detail::fail<Error>("Schedule", {"the function is empty"});
  check_step_count("Schedule", "the step", step, 0);
  const double rate = rate_of_(step);
  check_not_negative("Schedule", ("the rate of step " + std::to_string(step)).c_str(), rate);
  return rate;
}

Schedule warmup_cosine(double peak, std::int64_t warmup_steps, std::int64_t total_steps, double last) {
  return annealed("warmup_cosine", peak, warmup_steps, total_steps, last,
                  [](double progress) { return (1 + std::cos(std::acos(-1.0) * progress)) / 2; });
}

Schedule warmup_linear(double peak, std::int64_t warmup_steps, std::int64_t total_steps, double last) {
  return annealed("warmup_linear", peak, warmup_steps, total_steps, last, [](double progress) { return 1 - progress; });
}

Schedule warmup_constant(double peak, std::int64_t warmup_steps) {
  return warmed_up("warmup_constant", peak, warmup_steps, [peak](std::int64_t /*step*/) { return peak; });
}

Schedule warmup_inverse_sqrt(double peak, std::int64_t warmup_steps) {
  check_step_count("warmup_inverse_sqrt", "warmup_steps", warmup_steps, 1);
  return warmed_up("warmup_inverse_sqrt", peak, warmup_steps, [=](std::int64_t step) {
    return peak * std::sqrt(static_cast<double>(warmup_steps) / (static_cast<double>(step) + 1));
  });
}

Schedule step_decay(double first, std::int64_t period, double factor) {
  check_not_negative("step_decay", "first", first);
  check_step_count("step_decay", "period", period, 1);
  check_not_negative("step_decay", "factor", factor);
  return [=](std::int64_t step) {
    const std::int64_t decays = step / period;
    return first * std::pow(factor, static_cast<double>(decays));
  };
}

}  // namespace axial::optim

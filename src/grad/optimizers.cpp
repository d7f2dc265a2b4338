#include <axial/grad/optimizers.hpp>

#include "option_checks.hpp"

namespace axial::detail::training {

std::vector<const char*> SgdStep::kinds(const Options& options) {
  check_not_negative(name, "momentum", options.momentum);
  check_option(options.momentum > 0 || !options.nesterov, name, "momentum", options.momentum, "above 0 for nesterov");
  check_not_negative(name, "weight_decay", options.weight_decay);
  if (options.momentum == 0) return {};
  return {"momentum"};
}

SgdStep::SgdStep(const Options& options, std::int64_t step)
    : rate(options.rate(step)),
      momentum(options.momentum),
      nesterov(options.nesterov),
      weight_decay(options.weight_decay) {}

std::vector<const char*> AdamWStep::kinds(const Options& options) {
  check_option(options.beta1 >= 0 && options.beta1 < 1, name, "beta1", options.beta1, "at least 0 and below 1");
  check_option(options.beta2 >= 0 && options.beta2 < 1, name, "beta2", options.beta2, "at least 0 and below 1");
  check_option(options.epsilon > 0 && std::isfinite(options.epsilon), name, "epsilon", options.epsilon,
               "finite and above 0");
  check_not_negative(name, "weight_decay", options.weight_decay);
  return {"first_moment", "second_moment"};
}

AdamWStep::AdamWStep(const Options& options, std::int64_t step)
    : beta1(options.beta1), beta2(options.beta2), epsilon(options.epsilon) {
  const double rate = options.rate(step);
  const double count = static_cast<double>(step) + 1;
  step_size = rate / (1 - std::pow(beta1, count));
  spread_scale = 1 / std::sqrt(1 - std::pow(beta2, count));
  kept_share = 1 - rate * options.weight_decay;
}

}  // namespace axial::detail::training

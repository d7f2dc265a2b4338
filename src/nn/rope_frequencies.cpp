#include <algorithm>
#include <axial/nn/rope_frequencies.hpp>
#include <cmath>

namespace axial::nn {
namespace {

constexpr const char* table_operation = "rope_frequencies";
constexpr double whole_turn = 6.283185307179586;

void check_above(const char* name, double value, double bound = 0, const char* bound_name = "0") {
  if (value > bound && std::isfinite(value)) return;
  detail::fail<Error>(table_operation,
                      {name, " must be finite and above ", bound_name, ", but is ", std::to_string(value).c_str()});
}

/// `share` is how much of the slowing applies. It is cut to between none and all.
double slowed(double frequency, double factor, double share) {
  const double part = std::clamp(share, 0.0, 1.0);
  return frequency * (1 - part) + frequency / factor * part;
}

}  // namespace

RopeFrequencies rope_frequencies(std::int64_t size, double base) {
  if (size < 0 || size % 2 != 0)
    detail::fail<ShapeError>(table_operation, {"the size must be even and not negative, but is ", size});
  return detail::powers_of_base(table_operation, size, base);
}

RopeFrequencies rope_frequencies(std::int64_t size, double base, const LinearScaling& scaling) {
  check_above("factor", scaling.factor);
  RopeFrequencies table = rope_frequencies(size, base);
  for (double& frequency : table.values) frequency /= scaling.factor;
  return table;
}

RopeFrequencies rope_frequencies(std::int64_t size, double base, const Llama3Scaling& scaling) {
  const auto context = static_cast<double>(scaling.original_context);
  const double low = scaling.low_frequency_factor;
  const double high = scaling.high_frequency_factor;
  check_above("factor", scaling.factor);
  check_above("original_context", context);
  check_above("low_frequency_factor", low);
  // Equal bounds are a step, as in Llama 4.
  if (high != low) check_above("high_frequency_factor", high, low, "low_frequency_factor");
  RopeFrequencies table = rope_frequencies(size, base);
  for (double& frequency : table.values) {
    const double turns = context * frequency / whole_turn;
    if (turns < high) frequency = slowed(frequency, scaling.factor, turns <= low ? 1 : (high - turns) / (high - low));
  }
  return table;
}

RopeFrequencies rope_frequencies(std::int64_t size, double base, const YarnScaling& scaling) {
  const auto context = static_cast<double>(scaling.original_context);
  check_above("the base", base, 1, "1");
  check_above("factor", scaling.factor);
  check_above("original_context", context);
  check_above("beta_slow", scaling.beta_slow);
  if (scaling.beta_fast != scaling.beta_slow)
    check_above("beta_fast", scaling.beta_fast, scaling.beta_slow, "beta_slow");
  if (scaling.attention_factor != 0) check_above("attention_factor", scaling.attention_factor);
  RopeFrequencies table = rope_frequencies(size, base);
  const auto pair_making = [&](double turns) {
    return static_cast<double>(size) / 2 * std::log(context / (turns * whole_turn)) / std::log(base);
  };
  const double fast = pair_making(scaling.beta_fast);
  const double slow = pair_making(scaling.beta_slow);
  const double first = std::max(scaling.truncate ? std::floor(fast) : fast, 0.0);
  // The bound counts entries, not pairs, since models were trained so.
  const double last = std::min(scaling.truncate ? std::ceil(slow) : slow, static_cast<double>(size - 1));
  const double span = last == first ? 0.001 : last - first;
  for (std::size_t pair = 0; pair < table.values.size(); ++pair)
    table.values[pair] = slowed(table.values[pair], scaling.factor, (static_cast<double>(pair) - first) / span);
  table.scale =
      scaling.attention_factor != 0 ? scaling.attention_factor : 1 + std::log(std::max(scaling.factor, 1.0)) / 10;
  return table;
}

}  // namespace axial::nn

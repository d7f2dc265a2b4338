#include <axial/ops/sequence/position_encoding.hpp>
#include <cmath>

namespace axial::detail {

Sinusoids encoding_sinusoids(std::int64_t count, double min_timescale, double max_timescale) {
  if (!(min_timescale > 0 && max_timescale > 0)) {
    fail<Error>("get_positional_encoding",
                {"the timescales must be positive, but are ", std::to_string(min_timescale).c_str(), " and ",
                 std::to_string(max_timescale).c_str()});
  }
  const std::int64_t half = count / 2;
  const double decay = half > 1 ? std::log(max_timescale / min_timescale) / static_cast<double>(half - 1) : 0;
  Sinusoids waves;
  for (std::int64_t i = 0; i < count; ++i) {
    waves.frequencies.push_back(std::exp(-decay * static_cast<double>(i < half ? i : i - half)) / min_timescale);
    waves.phases.push_back(i < half ? 0 : std::acos(0.0));
    waves.amplitudes.push_back(i < 2 * half ? 1 : 0);
  }
  return waves;
}

RopeFrequencies powers_of_base(const char* operation, std::int64_t size, double base) {
  if (!(base > 0)) fail<Error>(operation, {"the base must be positive, but is ", std::to_string(base).c_str()});
  RopeFrequencies frequencies;
  for (std::int64_t i = 0; i < size; i += 2)
    frequencies.values.push_back(std::pow(base, -static_cast<double>(i) / static_cast<double>(size)));
  return frequencies;
}

void check_frequencies(Signature axis, std::int64_t size, const RopeFrequencies& frequencies) {
  const char* const operation = "rope";
  if (size % 2 != 0) fail<ShapeError>(operation, {axis, " has size ", size, ", but needs a multiple of 2"});
  const auto count = static_cast<std::int64_t>(frequencies.values.size());
  if (count != size / 2) {
    fail<ShapeError>(operation, {axis, " has size ", size, ", and so needs ", size / 2,
                                 " frequencies, one for each pair, but the table has ", count});
  }
  for (const double frequency : frequencies.values) {
    if (!std::isfinite(frequency))
      fail<Error>(operation, {"the frequencies must be finite, but one is ", std::to_string(frequency).c_str()});
  }
  if (!std::isfinite(frequencies.scale))
    fail<Error>(operation, {"the scale must be finite, but is ", std::to_string(frequencies.scale).c_str()});
}

}  // namespace axial::detail

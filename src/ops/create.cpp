#include <axial/ops/create.hpp>
#include <axial/shape/print.hpp>
#include <cmath>

namespace axial::detail {

kernels::Draw normal_call(kernels::Type type, std::uint64_t seed) {
  kernels::Draw call{};
  call.is_normal = true;
  call.type = type;
  call.seed = seed;
  return call;
}

kernels::Draw uniform_call(kernels::Type type, std::uint64_t seed, double low, double high) {
  kernels::with_float(type, [&](auto zero) {
    const auto rounded = [](double value) { return static_cast<double>(static_cast<decltype(zero)>(value)); };
    if (rounded(low) < rounded(high) && std::isfinite(rounded(high) - rounded(low))) return;
    fail<Error>("random_uniform", {"the range must be finite and hold a ", kernels::name_of(type), ", but is from ",
                                   std::to_string(low).c_str(), " to ", std::to_string(high).c_str()});
  });
  kernels::Draw call{};
  call.type = type;
  call.seed = seed;
  call.low = low;
  call.high = high;
  return call;
}

}  // namespace axial::detail

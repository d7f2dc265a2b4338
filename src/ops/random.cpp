// The checks and seeds of random values and dropout masks.
#include <axial/backend/random.hpp>
#include <axial/ops/create.hpp>
#include <axial/ops/math/regularize.hpp>
#include <axial/ops/sequence/loss.hpp>
#include <cmath>

namespace axial::detail {

void check_uniform_range(kernels::Type type, double low, double high) {
  kernels::with_float(type, [&](auto zero) {
    const auto rounded = [](double value) { return static_cast<double>(static_cast<decltype(zero)>(value)); };
    if (rounded(low) < rounded(high) && std::isfinite(rounded(high) - rounded(low))) return;
    fail<Error>("random_uniform", {"the range must be finite and hold a ", kernels::name_of(type), ", but is from ",
                                   std::to_string(low).c_str(), " to ", std::to_string(high).c_str()});
  });
}

kernels::DrawMask mask_call(const Dims& dims, double rate, std::uint64_t seed) {
  check_share("dropout", "the rate", rate);
  kernels::DrawMask call{dims.rank(), {}, {}, seed, rate, nullptr, 0};
  // The seed of an axis depends on its name, and not on its place.
  for (int axis = 0; axis < dims.rank(); ++axis) {
    std::uint64_t name = kernels::mix_bits(seed);
    for (const char letter : type_in(dims.name(axis)()))
      name = kernels::mix_bits(name + static_cast<unsigned char>(letter));
    call.sizes[axis] = dims.size(axis);
    call.axis_seeds[axis] = name;
  }
  return call;
}

}  // namespace axial::detail

#include <axial/backend/random.hpp>
#include <axial/ops/math/dropout.hpp>
#include <axial/ops/sequence/loss.hpp>

namespace axial::detail {

kernels::DrawMask mask_call(const Dims& dims, double rate, std::uint64_t seed) {
  check_share("dropout", "the rate", rate);
  kernels::DrawMask call{};
  call.rank = dims.rank();
  call.seed = seed;
  call.rate = rate;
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

// Random values and dropout masks on the host.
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

void draw_on_host(const kernels::Draw& call) {
  kernels::with_float(call.type, [&](auto zero) {
    using T = decltype(zero);
    T* const out = static_cast<T*>(call.out);
    if (!call.is_normal) {
      for (std::int64_t i = 0; i < call.count; ++i)
        out[i] = kernels::uniform_between<T>(call.low, call.high, kernels::uniform_at(call.seed, i));
      return;
    }
    // The Box-Muller transform.
    for (std::int64_t i = 0; i < call.count; i += 2) {
      const double radius = std::sqrt(-2 * std::log(1 - kernels::uniform_at(call.seed, i)));
      const double angle = 6.283185307179586 * kernels::uniform_at(call.seed, i + 1);
      out[i] = static_cast<T>(radius * std::cos(angle));
      if (i + 1 < call.count) out[i + 1] = static_cast<T>(radius * std::sin(angle));
    }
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

namespace {

/// Draws the entries from `axis` inwards, where the outer positions have made `total`. Returns the end of them.
bool* draw_from(const kernels::DrawMask& call, int axis, std::uint64_t total, bool* out) {
  if (axis == call.rank) {
    *out = kernels::uniform_at(total, 0) >= call.rate;
    return out + 1;
  }
  for (std::int64_t i = 0; i < call.sizes[axis]; ++i)
    out = draw_from(call, axis + 1, total + kernels::bits_at(call.axis_seeds[axis], i), out);
  return out;
}

}  // namespace

void draw_on_host(const kernels::DrawMask& call) { draw_from(call, 0, call.seed, call.out); }

}  // namespace axial::detail

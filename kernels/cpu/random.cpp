// Random values and dropout masks.
#include <axial/backend/host/kernels.hpp>
#include <axial/backend/random.hpp>
#include <cmath>

namespace axial::detail::kernels::cpu {

void run(const Draw& call) {
  with_float(call.type, [&](auto zero) {
    using T = decltype(zero);
    T* const out = static_cast<T*>(call.out);
    if (!call.is_normal) {
      for (std::int64_t i = 0; i < call.count; ++i)
        out[i] = uniform_between<T>(call.low, call.high, uniform_at(call.seed, i));
      return;
    }
    // The Box-Muller transform.
    for (std::int64_t i = 0; i < call.count; i += 2) {
      const double radius = std::sqrt(-2 * std::log(1 - uniform_at(call.seed, i)));
      const double angle = 6.283185307179586 * uniform_at(call.seed, i + 1);
      out[i] = static_cast<T>(radius * std::cos(angle));
      if (i + 1 < call.count) out[i + 1] = static_cast<T>(radius * std::sin(angle));
    }
  });
}

namespace {

/// Draws the entries from `axis` inwards, where the outer positions have made `total`. Returns the end of them.
bool* draw_from(const DrawMask& call, int axis, std::uint64_t total, bool* out) {
  if (axis == call.rank) {
    *out = uniform_at(total, 0) >= call.rate;
    return out + 1;
  }
  for (std::int64_t i = 0; i < call.sizes[axis]; ++i)
    out = draw_from(call, axis + 1, total + bits_at(call.axis_seeds[axis], i), out);
  return out;
}

}  // namespace

void run(const DrawMask& call) { draw_from(call, 0, call.seed, call.out); }

}  // namespace axial::detail::kernels::cpu

// The functions of backend/random.hpp on vectors, with the same bits.
#include "simd/random.hpp"

#include <axial/backend/random.hpp>
#include <cmath>

#include "simd/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/random.cpp"
#include <hwy/foreach_target.h>

#include "simd/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace axial::detail::kernels::cpu::HWY_NAMESPACE {
namespace {

using elementary::Doubles;
using elementary::word;
using elementary::Words;

constexpr std::int64_t width = lanes<double>;

HWY_INLINE Words mixed(Words bits) {
  bits = (bits ^ hn::ShiftRight<30>(bits)) * word(first_mixer);
  bits = (bits ^ hn::ShiftRight<27>(bits)) * word(second_mixer);
  return bits ^ hn::ShiftRight<31>(bits);
}

/// The states from which `uniform_at` draws at the places `first`, `first + stride` and so on.
HWY_INLINE Words states_from(std::uint64_t seed, std::int64_t first, std::int64_t stride) {
  std::uint64_t states[width];
  for (std::int64_t i = 0; i < width; ++i)
    states[i] = mix_bits(seed) + static_cast<std::uint64_t>(first + i * stride + 1) * state_step;
  return load(states);
}

/// The highest 53 bits as a fraction. They go into the fractions of two doubles, as few processors convert 64 bits.
HWY_INLINE Doubles share_of(Words state) {
  const Words bits = mixed(state);
  const Doubles high = elementary::from_bits(hn::ShiftRight<12>(bits) | elementary::bits_of(splat(1.0))) - splat(1.0);
  return high + hn::IfThenElseZero(hn::RebindMask(Tag<double>(), hn::TestBit(bits, word(1 << 11))), splat(0x1p-53));
}

void shares(double* out, std::uint64_t seed, std::int64_t first, std::int64_t count) {
  Words state = states_from(seed, first, 1);
  for (std::int64_t i = 0; i < count; i += width, state += word(width * state_step)) store(out + i, share_of(state));
}

/// Whether no double within 2^-44 of `value` would round to another float. The values here are far closer than that
/// to the C library's.
HWY_INLINE auto rounds_safely(Doubles value) {
  constexpr std::uint64_t tie = 1 << 28;
  constexpr std::uint64_t margin = 1 << 9;
  return ((elementary::bits_of(value) + word(tie + margin)) & word(2 * tie - 2 * margin)) != word(0);
}

void normal(float* out, std::uint64_t seed, std::int64_t first, std::int64_t count) {
  constexpr std::int64_t pairs = 64;
  const hn::Rebind<float, Tag<double>> narrow;
  Words state = states_from(seed, first, 2);
  for (std::int64_t start = 0; start < count; start += 2 * pairs) {
    // In short loops, the processor overlaps the long chains of successive vectors.
    const std::int64_t used = std::min(pairs, (count - start) / 2);
    double radii[pairs];
    double angles[pairs];
    for (std::int64_t i = 0; i < used; i += width, state += word(2 * width * state_step)) {
      store(radii + i, splat(1.0) - share_of(state));
      store(angles + i, splat(2 * elementary::pi) * share_of(state + word(state_step)));
    }
    for (std::int64_t i = 0; i < used; i += width)
      store(radii + i, hn::Sqrt(splat(-2.0) * elementary::log_of_normal(load(radii + i), splat(0.0))));
    for (std::int64_t i = 0; i < used; i += width) {
      const elementary::Angle<double> angle(load(angles + i));
      const Doubles left = load(radii + i) * angle.cos();
      const Doubles right = load(radii + i) * angle.sin();
      const std::int64_t at = start + 2 * i;
      hn::StoreInterleaved2(hn::DemoteTo(narrow, left), hn::DemoteTo(narrow, right), narrow, out + at);
      if (HWY_LIKELY(hn::AllTrue(Tag<std::uint64_t>(), hn::And(rounds_safely(left), rounds_safely(right))))) continue;
      double exact[2 * width];
      for (std::int64_t j = 0; j < 2 * width; j += 2) normal_pair(exact + j, seed, first + at + j);
      for (std::int64_t j = 0; j < 2 * width; ++j) out[at + j] = static_cast<float>(exact[j]);
    }
  }
}

void kept(bool* out, const std::uint64_t* seeds, double rate, std::int64_t count) {
  // A share is below the rate just if its 53 bits are below this, which the sign of their difference tells.
  const Words least = word(static_cast<std::uint64_t>(std::ceil(rate * 0x1p53)));
  const hn::Rebind<std::uint8_t, Tag<std::uint64_t>> bytes;
  for (std::int64_t i = 0; i < count; i += width) {
    const Words bits = hn::ShiftRight<11>(mixed(mixed(load(seeds + i)) + word(state_step)));
    const Words is_kept = hn::ShiftRight<63>(bits - least) ^ word(1);
    hn::StoreU(hn::TruncateTo(bytes, is_kept), bytes, reinterpret_cast<std::uint8_t*>(out + i));
  }
}

RandomLoops loops() { return {&shares, &normal, &kept}; }

}  // namespace
}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace axial::detail::kernels::cpu {

HWY_EXPORT(loops);

const RandomLoops& random_loops() { return AXIAL_CHOSEN(loops); }

void normal_pair(double* out, std::uint64_t seed, std::int64_t first) {
  const double radius = std::sqrt(-2 * std::log(1 - uniform_at(seed, first)));
  const double angle = 6.283185307179586 * uniform_at(seed, first + 1);
  out[0] = radius * std::cos(angle);
  out[1] = radius * std::sin(angle);
}

}  // namespace axial::detail::kernels::cpu
#endif

#include "simd/rotate.hpp"

#include "simd/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/rotate.cpp"
#include <hwy/foreach_target.h>

#include "simd/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace axial::detail::kernels::cpu::HWY_NAMESPACE {
namespace {

/// Writes the first `count` lanes as `T`.
template <class T>
HWY_INLINE void store_turns(T* out, Vec<double> turns, std::int64_t count) {
  if constexpr (std::is_same_v<T, float>) {
    const hn::Rebind<float, Tag<double>> d;
    if (count == lanes<double>) return hn::StoreU(hn::DemoteTo(d, turns), d, out);
  }
  double all[lanes<double>];
  store(all, turns);
  for (std::int64_t i = 0; i < count; ++i) out[i] = static_cast<T>(all[i]);
}

template <class T>
void tabulate(T* turns, const double* frequencies, std::int64_t pairs, double position, double scale) {
  const Vec<double> whole_turn = splat(2 * elementary::pi);
  for (std::int64_t i = 0; i < pairs; i += lanes<double>) {
    const std::int64_t count = std::min(lanes<double>, pairs - i);
    double last[lanes<double>] = {};
    if (count < lanes<double>) std::copy_n(frequencies + i, count, last);
    const Vec<double> angle = hn::Mul(load(count < lanes<double> ? last : frequencies + i), splat(position));
    const Vec<double> rest = hn::NegMulAdd(hn::Round(hn::Mul(angle, splat(0.5 / elementary::pi))), whole_turn, angle);
    const elementary::Angle<double> turn(hn::Abs(rest));
    const Vec<double> sine = hn::Xor(turn.sin(), hn::And(rest, hn::SignBit(Tag<double>())));
    store_turns(turns + i, hn::Mul(turn.cos(), splat(scale)), count);
    store_turns(turns + pairs + i, hn::Mul(sine, splat(scale)), count);
  }
}

/// Turns as many pairs, from the number `i` on, as `d` has lanes.
template <bool AreNeighbours, class D, class T>
HWY_INLINE void turn_pairs(D d, T* out, const T* in, const T* turns, std::int64_t pairs, std::int64_t i) {
  constexpr bool interleaves = AreNeighbours && hn::MaxLanes(D()) > 1;
  const std::int64_t place = AreNeighbours ? 2 * i : i;
  const std::int64_t distance = AreNeighbours ? 1 : pairs;
  hn::Vec<D> first;
  hn::Vec<D> second;
  if constexpr (interleaves) {
    hn::LoadInterleaved2(d, in + place, first, second);
  } else {
    first = hn::LoadU(d, in + place);
    second = hn::LoadU(d, in + place + distance);
  }
  const auto cosine = hn::LoadU(d, turns + i);
  const auto sine = hn::LoadU(d, turns + pairs + i);
  // At the angle 0 the other entry takes no part, whatever it holds.
  const auto is_still = hn::Eq(sine, hn::Zero(d));
  const auto new_first = hn::MulSub(first, cosine, hn::IfThenZeroElse(is_still, hn::Mul(second, sine)));
  const auto new_second = hn::MulAdd(second, cosine, hn::IfThenZeroElse(is_still, hn::Mul(first, sine)));
  if constexpr (interleaves) {
    hn::StoreInterleaved2(new_first, new_second, d, out + place);
  } else {
    hn::StoreU(new_first, d, out + place);
    hn::StoreU(new_second, d, out + place + distance);
  }
}

template <class T, bool AreNeighbours>
void turn_line(T* out, const T* in, const T* turns, std::int64_t pairs) {
  std::int64_t i = 0;
  for (; i + lanes<T> <= pairs; i += lanes<T>) turn_pairs<AreNeighbours>(Tag<T>(), out, in, turns, pairs, i);
  for (; i < pairs; ++i) turn_pairs<AreNeighbours>(hn::CappedTag<T, 1>(), out, in, turns, pairs, i);
}

template <class T>
constexpr RotateLoops<T> loops_of{&tabulate<T>, &turn_line<T, false>, &turn_line<T, true>};

ForFloats<RotateLoops> loops() { return {loops_of<float>, loops_of<double>}; }

}  // namespace
}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
AXIAL_EXPORT_FOR_FLOATS(RotateLoops, rotate_loops)
#endif

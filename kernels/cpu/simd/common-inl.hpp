// What the Highway loops share.
// Highway includes this file once for each instruction set.
#if defined(AXIAL_SIMD_COMMON_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef AXIAL_SIMD_COMMON_INL_HPP
#undef AXIAL_SIMD_COMMON_INL_HPP
#else
#define AXIAL_SIMD_COMMON_INL_HPP
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <algorithm>
#include <axial/backend/calls.hpp>
#include <cstring>

HWY_BEFORE_NAMESPACE();
namespace axial::detail::kernels::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vec = hn::Vec<Tag<T>>;

/// A constant, since the scalable instruction sets are switched off.
template <class T>
constexpr std::int64_t lanes = static_cast<std::int64_t>(hn::MaxLanes(Tag<T>()));

template <class T>
HWY_INLINE Vec<T> load(const T* from) {
  return hn::LoadU(Tag<T>(), from);
}

// Without F16C or NEON, Highway emulates halves, and its older versions turn infinities and NaN into finite numbers.
inline constexpr bool has_half_instructions =
    (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2) || (HWY_ARCH_ARM_A64 && HWY_TARGET < HWY_EMU128);

/// Loads elements in the type in which they are computed.
template <class T>
HWY_INLINE Vec<T> load_wide(const T* from) {
  return load(from);
}
HWY_INLINE Vec<float> load_wide(const Half* from) {
  return hn::PromoteTo(
      Tag<float>(), hn::LoadU(hn::Rebind<hwy::float16_t, Tag<float>>(), reinterpret_cast<const hwy::float16_t*>(from)));
}

template <class T>
HWY_INLINE Vec<T> splat(T value) {
  return hn::Set(Tag<T>(), value);
}

template <class T>
HWY_INLINE void store(T* to, Vec<T> value) {
  hn::StoreU(value, Tag<T>(), to);
}

template <class T>
HWY_INLINE T sum_of_lanes(Vec<T> value) {
  return hn::GetLane(hn::SumOfLanes(Tag<T>(), value));
}

/// Memory to fetch, `step` bytes further each time.
struct Upcoming {
  std::uintptr_t address;
  std::uintptr_t step;

  HWY_INLINE void fetch() {
    hwy::Prefetch(reinterpret_cast<const char*>(address));  // NOLINT(performance-no-int-to-ptr): it may lie outside
    address += step;
  }
};

template <class T>
HWY_INLINE Upcoming upcoming_at(const T* first, std::int64_t stride, std::uintptr_t lead = 0) {
  return {reinterpret_cast<std::uintptr_t>(first) + lead, static_cast<std::uintptr_t>(stride) * sizeof(T)};
}

/// Long sums leave their float lanes for a double after this many elements, which keeps them accurate.
inline constexpr std::int64_t sum_block = 1024;

}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

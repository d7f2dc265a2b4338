// What processors do to a vector in one instruction, but C++ has no operator for. The intrinsics' headers take longer
// to compile than all of Axial's, and a loop over the C library's function stays scalar, because that may set errno.
#pragma once

#include <axial/backend/lanes.hpp>
#include <axial/backend/scalar_math.hpp>

AXIAL_BEGIN_STRICT_MATH

// The casts between vector types are C casts, because those are what every compiler takes for them.
namespace axial::detail::kernels::vector_math {

template <class V>
inline constexpr bool has_floats_v = std::is_floating_point_v<LaneOf<V>>;

template <class V>
AXIAL_INLINE void abs(V& out, const V& x) {
  out = (V)((Bits<V>)x & ~(Bits<V>)-V{});
}

/// Gives `value`, which is not negative, the sign of `x`.
template <class V>
AXIAL_INLINE void copy_sign(V& value, const V& x) {
  value = (V)((Bits<V>)value | ((Bits<V>)x & (Bits<V>)-V{}));
}

/// The numbers are those of x86.
enum class Rounding { nearest_even = 8, down = 9, up = 10 };

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are strings
#if defined(__aarch64__)
/// The instruction `name` of `a`, or of `a` and `b`, on the floats or doubles of a `V`.
#define AXIAL_NEON_ON(text, a, b) __asm__(text : "=w"(out) : "w"(a), "w"(b))
#define AXIAL_NEON(form, name, a, b)        \
  if constexpr (sizeof(LaneOf<V>) == 8)     \
    AXIAL_NEON_ON(form(name, ".2d"), a, b); \
  else if constexpr (sizeof(V) == 16)       \
    AXIAL_NEON_ON(form(name, ".4s"), a, b); \
  else                                      \
    AXIAL_NEON_ON(form(name, ".2s"), a, b)
#define AXIAL_OF_ONE(name, lanes) name " %0" lanes ", %1" lanes
#define AXIAL_OF_TWO(name, lanes) AXIAL_OF_ONE(name, lanes) ", %2" lanes
#elif defined(__x86_64__)
template <class V>
AXIAL_FOR_AVX2 void avx_sqrt(V& out, const V& x) {
  if constexpr (sizeof(LaneOf<V>) == 8)
    __asm__("vsqrtpd {%1, %0|%0, %1}" : "=x"(out) : "x"(x));
  else
    __asm__("vsqrtps {%1, %0|%0, %1}" : "=x"(out) : "x"(x));
}

template <int Way, class V>
AXIAL_FOR_AVX2 void avx_round(V& out, const V& x) {
  if constexpr (sizeof(LaneOf<V>) == 8)
    __asm__("vroundpd {%2, %1, %0|%0, %1, %2}" : "=x"(out) : "x"(x), "n"(Way));
  else
    __asm__("vroundps {%2, %1, %0|%0, %1, %2}" : "=x"(out) : "x"(x), "n"(Way));
}
#endif
// NOLINTEND(bugprone-macro-parentheses)

template <class V>
AXIAL_INLINE void sqrt(V& out, const V& x) {
#if defined(__aarch64__)
  AXIAL_NEON(AXIAL_OF_ONE, "fsqrt", x, x);
#else
#ifdef __x86_64__
  if constexpr (sizeof(V) == 32)
    return avx_sqrt(out, x);
  else if constexpr (sizeof(LaneOf<V>) == 8)
    out = __builtin_ia32_sqrtpd(x);
  else if constexpr (sizeof(V) == 16)
    out = __builtin_ia32_sqrtps(x);
  else
#endif
    for (unsigned i = 0; i < sizeof(V) / sizeof(LaneOf<V>); ++i) out[i] = scalar_math::sqrt(x[i]);
#ifdef AXIAL_CLANG_FAST_MATH
  // clang may refine an estimate in its place, which holds only for finite numbers.
  choose(out, x < static_cast<LaneOf<V>>(__builtin_inf()), out, x);
#endif
#endif
}

template <Rounding Way, class V>
AXIAL_INLINE void round(V& out, const V& x) {
#if defined(__aarch64__)
  if constexpr (Way == Rounding::down) {
    AXIAL_NEON(AXIAL_OF_ONE, "frintm", x, x);
  } else if constexpr (Way == Rounding::up) {
    AXIAL_NEON(AXIAL_OF_ONE, "frintp", x, x);
  } else {
    AXIAL_NEON(AXIAL_OF_ONE, "frintn", x, x);
  }
#else
#ifdef __x86_64__
  if constexpr (sizeof(V) == 32) return avx_round<static_cast<int>(Way)>(out, x);
#endif
  // From here on, every float is whole. So adding it rounds.
  constexpr LaneOf<V> whole = sizeof(LaneOf<V>) == 8 ? 0x1p52F : 0x1p23F;
  const auto one = (Bits<V>)(V{} + 1);
  V a;
  abs(a, x);
  V rounded = (a + whole) - whole;
  copy_sign(rounded, x);
  if constexpr (Way == Rounding::down) rounded -= (V)(one & (rounded > x));
  if constexpr (Way == Rounding::up) rounded += (V)(one & (rounded < x));
  copy_sign(rounded, x);
  choose(out, a < whole, rounded, x);
#endif
}

template <class V>
AXIAL_INLINE void floor(V& out, const V& x) {
  round<Rounding::down>(out, x);
}

// A comparison with NaN is false, which picks `b`; `a != a` picks `a` if that is the NaN.
// NOLINTBEGIN(misc-redundant-expression)
template <class V>
AXIAL_INLINE void minimum(V& out, const V& a, const V& b) {
#ifdef __aarch64__
  if constexpr (has_floats_v<V>) {
    AXIAL_NEON(AXIAL_OF_TWO, "fmin", a, b);
  } else
#endif
    choose(out, (a < b) | (a != a), a, b);
}

template <class V>
AXIAL_INLINE void maximum(V& out, const V& a, const V& b) {
#ifdef __aarch64__
  if constexpr (has_floats_v<V>) {
    AXIAL_NEON(AXIAL_OF_TWO, "fmax", a, b);
  } else
#endif
    choose(out, (a > b) | (a != a), a, b);
}
// NOLINTEND(misc-redundant-expression)

#undef AXIAL_NEON_ON
#undef AXIAL_NEON
#undef AXIAL_OF_ONE
#undef AXIAL_OF_TWO

}  // namespace axial::detail::kernels::vector_math

AXIAL_END_STRICT_MATH

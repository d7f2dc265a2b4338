// The vectors in which fused expressions are evaluated. They are the compiler's own, since users do not see Highway.
//
// Code over them is compiled at the baseline and inlined into an AVX2 function too. It must therefore be always
// inlined, and pass vectors only by reference: by value, the two disagree on the calling convention.
#pragma once

#include <axial/config.hpp>
#include <axial/element/strict_math.hpp>
#include <cstdint>
#include <cstring>
#include <type_traits>

#define AXIAL_INLINE __attribute__((always_inline)) inline

AXIAL_BEGIN_STRICT_MATH

namespace axial::detail::kernels {

template <class T, int Count>
struct LanesImpl {
  struct type {  // NOLINT(readability-identifier-naming): a metafunction's result
    T lane[Count];
  };
};
template <>
struct LanesImpl<float, 4> {
  using type = float __attribute__((vector_size(16)));
};
template <>
struct LanesImpl<float, 8> {
  using type = float __attribute__((vector_size(32)));
};
template <>
struct LanesImpl<bool, 4> {
  using type = std::int32_t __attribute__((vector_size(16)));
};
template <>
struct LanesImpl<bool, 8> {
  using type = std::int32_t __attribute__((vector_size(32)));
};

/// `Count` values of `T`: a vector of floats, a vector of masks for `bool`, and else an array.
template <class T, int Count>
using Lanes = typename LanesImpl<T, Count>::type;

template <class T>
inline constexpr bool has_vector_v = std::is_same_v<T, float> || std::is_same_v<T, bool>;

/// The vector of 32-bit integers as wide as `V`. Comparisons give it, with all bits set for true.
template <class V>
using Bits = Lanes<bool, sizeof(V) / 4>;

/// `out = mask ? a : b`, lane by lane.
template <class V>
AXIAL_INLINE void choose(V& out, const Bits<V>& mask, const V& a, const V& b) {
#ifdef AXIAL_CLANG_FAST_MATH
  out = (V)(((Bits<V>)a & mask) | ((Bits<V>)b & ~mask));
#else
  out = mask ? a : b;
#endif
}

/// The same for one element.
template <class T>
AXIAL_HOST_DEVICE T choose(bool condition, const T& a, const T& b) {
#ifdef AXIAL_CLANG_FAST_MATH
  return *(condition ? &a : &b);
#else
  return condition ? a : b;
#endif
}

template <class T, class V>
AXIAL_INLINE T get_lane(const V& lanes, int i) {
  if constexpr (std::is_same_v<T, bool>)
    return lanes[i] != 0;
  else if constexpr (std::is_same_v<T, float>)
    return lanes[i];
  else
    return lanes.lane[i];
}

template <class T, class V>
AXIAL_INLINE void set_lane(V& lanes, int i, T value) {
  if constexpr (std::is_same_v<T, bool>)
    lanes[i] = -static_cast<std::int32_t>(value);
  else if constexpr (std::is_same_v<T, float>)
    lanes[i] = value;
  else
    lanes.lane[i] = value;
}

template <int Count, class T, class V>
AXIAL_INLINE void load_lanes(V& lanes, const T* from) {
  if constexpr (std::is_same_v<T, bool>) {
    // Each lane takes the word that holds its byte, and tests that byte.
    std::int32_t words[Count / 4];
    std::memcpy(words, from, Count);
    constexpr bool little = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    constexpr std::int32_t a = little ? 1 : 1 << 24, b = little ? 1 << 8 : 1 << 16;
    constexpr std::int32_t c = little ? 1 << 16 : 1 << 8, d = little ? 1 << 24 : 1;
    if constexpr (Count == 4) {
      lanes = ((V{} + words[0]) & V{a, b, c, d}) != 0;
    } else {
      const V spread{words[0], words[0], words[0], words[0], words[1], words[1], words[1], words[1]};
      lanes = (spread & V{a, b, c, d, a, b, c, d}) != 0;
    }
  } else {
    std::memcpy(&lanes, from, sizeof lanes);
  }
}

template <int Count, class T, class V>
AXIAL_INLINE void store_lanes(T* to, const V& lanes) {
  if constexpr (std::is_same_v<T, bool>) {
    std::int32_t masks[Count];
    std::memcpy(masks, &lanes, sizeof masks);
    for (int i = 0; i < Count; ++i) to[i] = masks[i] != 0;
  } else {
    std::memcpy(to, &lanes, sizeof lanes);
  }
}

}  // namespace axial::detail::kernels

AXIAL_END_STRICT_MATH

// Vectors from memory, into memory, and into vectors of other lanes.
#pragma once

#include <axial/backend/lanes.hpp>

AXIAL_BEGIN_STRICT_MATH

// The casts between vector types are C casts, because those are what every compiler takes for them.
namespace axial::detail::kernels {

#ifdef __x86_64__
template <class Out, class V>
AXIAL_FOR_AVX2 void avx_widen(Out& out, const V& in) {
  if constexpr (std::is_same_v<LaneOf<V>, float>)
    __asm__("vcvtps2pd {%1, %0|%0, %1}" : "=x"(out) : "x"(in));
  else if constexpr (std::is_same_v<LaneOf<Out>, double>)
    __asm__("vcvtdq2pd {%1, %0|%0, %1}" : "=x"(out) : "x"(in));
  else
    __asm__("vpmovsxdq {%1, %0|%0, %1}" : "=x"(out) : "x"(in));
}

template <class Out, class T>
AXIAL_FOR_AVX2 void avx_load_bytes(Out& out, const T* from) {
  Vector<std::int64_t, 2> bytes{};
  std::int64_t word = 0;
  std::memcpy(&word, from, sizeof(Out) / sizeof(LaneOf<Out>));
  bytes[0] = word;
  if constexpr (sizeof(LaneOf<Out>) == 8)
    __asm__("vpmovzxbq {%1, %0|%0, %1}" : "=x"(out) : "x"(bytes));
  else if constexpr (std::is_signed_v<T>)
    __asm__("vpmovsxbd {%1, %0|%0, %1}" : "=x"(out) : "x"(bytes));
  else
    __asm__("vpmovzxbd {%1, %0|%0, %1}" : "=x"(out) : "x"(bytes));
}
#endif

/// `static_cast`, lane by lane. Between 32 and 64 bits, g++ would take the vector apart.
template <class Out, class V>
AXIAL_INLINE void convert_lanes(Out& out, const V& in) {
#if defined(__x86_64__)
  if constexpr (sizeof(Out) == 32 && sizeof(V) == 16) return avx_widen(out, in);
#elif defined(__aarch64__)
  constexpr bool from_floats = std::is_floating_point_v<LaneOf<V>>;
  if constexpr (sizeof(Out) > sizeof(V) && from_floats) {
    __asm__("fcvtl %0.2d, %1.2s" : "=w"(out) : "w"(in));
    return;
  } else if constexpr (sizeof(Out) > sizeof(V)) {
    Bits<Out> wide;
    __asm__("sxtl %0.2d, %1.2s" : "=w"(wide) : "w"(in));
    return convert_lanes(out, wide);
  } else if constexpr (sizeof(Out) < sizeof(V) && from_floats && std::is_integral_v<LaneOf<Out>>) {
    const Bits<V> wide = __builtin_convertvector(in, Bits<V>);
    return convert_lanes(out, wide);
  }
#endif
  out = __builtin_convertvector(in, Out);
}

inline constexpr bool is_little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;

/// Leaves in each lane the value that its lowest byte has as a `T`.
template <class T, class V>
AXIAL_INLINE void wrap_to_byte(V& lanes) {
  lanes &= 0xFF;
  if constexpr (std::is_signed_v<T>) lanes = (lanes ^ 0x80) - 0x80;
}

/// Loads bools or bytes into wider lanes. Without AVX2, each lane takes all the bytes, and picks out its own.
template <class T, class V, int... Lane>
AXIAL_INLINE void load_bytes(V& lanes, const T* from, std::integer_sequence<int, Lane...> /*lanes*/) {
#ifdef __x86_64__
  if constexpr (sizeof(V) == 32) {
    avx_load_bytes(lanes, from);
    if constexpr (std::is_same_v<T, bool>) lanes = lanes > 0;
  } else
#endif
  {
    using Words = VectorLike<std::int32_t, V>;
    std::conditional_t<sizeof...(Lane) == 2, std::uint16_t, std::uint32_t> word;
    std::memcpy(&word, from, sizeof word);
    constexpr int last = sizeof word - 1;
    const Words spread = Words{} + static_cast<std::int32_t>(word);
    if constexpr (std::is_same_v<T, bool>) {
      const Words mask = (spread & Words{(1 << 8 * (is_little_endian ? Lane : last - Lane))...}) != 0;
      convert_lanes(lanes, mask);
    } else {
      lanes = spread >> Words{(8 * (is_little_endian ? Lane : last - Lane))...};
      wrap_to_byte<T>(lanes);
    }
  }
}

/// Stores the lowest byte of each lane.
template <class V, int... Byte>
AXIAL_INLINE void store_bytes(void* to, const V& lanes, std::integer_sequence<int, Byte...> /*bytes*/) {
  constexpr int size = sizeof(LaneOf<V>);
#ifdef __clang__
  const auto bytes = __builtin_convertvector(lanes, VectorLike<std::uint8_t, V>);
#else
  // g++ would convert lane by lane.
  using Bytes = Vector<std::uint8_t, sizeof(V)>;
  const Bytes bytes =
      __builtin_shuffle((Bytes)lanes, Bytes{((Byte * size + (is_little_endian ? 0 : size - 1)) % sizeof(V))...});
#endif
  std::memcpy(to, &bytes, sizeof(V) / size);
}

template <class T, class V>
AXIAL_INLINE void load_lanes(V& lanes, const T* from) {
  if constexpr (sizeof(T) < sizeof(LaneOf<V>)) {
    load_bytes(lanes, from, std::make_integer_sequence<int, sizeof(V) / sizeof(LaneOf<V>)>{});
  } else {
    std::memcpy(&lanes, from, sizeof lanes);
    if constexpr (std::is_same_v<T, bool>) lanes = -lanes;
  }
}

template <class T, class V>
AXIAL_INLINE void store_lanes(T* to, const V& lanes) {
  V stored = lanes;
  if constexpr (std::is_same_v<T, bool>) stored &= 1;
  if constexpr (sizeof(T) < sizeof(LaneOf<V>))
    store_bytes(to, stored, std::make_integer_sequence<int, sizeof(V)>{});
  else
    std::memcpy(to, &stored, sizeof stored);
}

}  // namespace axial::detail::kernels

AXIAL_END_STRICT_MATH

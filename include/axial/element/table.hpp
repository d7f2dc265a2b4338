// The types that kernels read and write.
#pragma once

#include <axial/config.hpp>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace axial {
namespace detail::kernels {

template <class To, class From>
AXIAL_HOST_DEVICE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

/// IEEE 754 binary16: 5 bits of exponent and 10 of fraction.
struct HalfFormat {
  AXIAL_HOST_DEVICE static float decode(std::uint16_t bits) {
#ifdef __CUDA_ARCH__
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    const std::uint32_t sign = std::uint32_t{bits & 0x8000U} << 16;
    const std::uint32_t rest = bits & 0x7FFFU;
    if (rest >= 0x7C00U) return bit_cast<float>(sign | 0x7F800000U | rest << 13);
    if (rest >= 0x0400U) return bit_cast<float>(sign | ((rest << 13) + (112U << 23)));
    return bit_cast<float>(sign | bit_cast<std::uint32_t>(static_cast<float>(rest) * 0x1p-24F));
#endif
  }

  AXIAL_HOST_DEVICE static std::uint16_t encode(float value) {
#ifdef __CUDA_ARCH__
    std::uint16_t bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
#else
    const std::uint32_t rest = bit_cast<std::uint32_t>(value) & 0x7FFFFFFFU;
    std::uint32_t bits = 0x7E00U;
    if (rest < 113U << 23) {
      // Floats near 0.5 are spaced like subnormal halves, so this addition does the rounding.
      bits = bit_cast<std::uint32_t>(bit_cast<float>(rest) + 0.5F) - bit_cast<std::uint32_t>(0.5F);
    } else if (rest < 143U << 23) {
      bits = (rest - (112U << 23) + 0xFFFU + (rest >> 13 & 1U)) >> 13;
    } else if (rest <= 0x7F800000U) {
      bits = 0x7C00U;
    }
    return static_cast<std::uint16_t>((bit_cast<std::uint32_t>(value) >> 16 & 0x8000U) | bits);
#endif
  }
};

/// The upper half of a float: 8 bits of exponent and 7 of fraction.
struct BFloat16Format {
  AXIAL_HOST_DEVICE static float decode(std::uint16_t bits) { return bit_cast<float>(std::uint32_t{bits} << 16); }

  AXIAL_HOST_DEVICE static std::uint16_t encode(float value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    std::uint16_t bits;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
#else
    const auto bits = bit_cast<std::uint32_t>(value);
    const bool is_nan = (bits & 0x7FFFFFFFU) > 0x7F800000U;
    return static_cast<std::uint16_t>((is_nan ? bits | 0x400000U : bits + 0x7FFFU + (bits >> 16 & 1U)) >> 16);
#endif
  }
};

template <class T>
using if_number = std::enable_if_t<std::is_arithmetic_v<T>, int>;

}  // namespace detail::kernels

/// A 16-bit IEEE float, for storage: arithmetic on it is done in `float`. It rounds to the nearest, ties to even.
struct Half {
  std::uint16_t bits = 0;

  Half() = default;
  template <class Number, detail::kernels::if_number<Number> = 0>
  AXIAL_HOST_DEVICE explicit Half(Number value)
      : bits(detail::kernels::HalfFormat::encode(static_cast<float>(value))) {}
  AXIAL_HOST_DEVICE operator float() const { return detail::kernels::HalfFormat::decode(bits); }
};

/// Like `Half`, with the range of `float` and less precision.
struct BFloat16 {
  std::uint16_t bits = 0;

  BFloat16() = default;
  template <class Number, detail::kernels::if_number<Number> = 0>
  AXIAL_HOST_DEVICE explicit BFloat16(Number value)
      : bits(detail::kernels::BFloat16Format::encode(static_cast<float>(value))) {}
  AXIAL_HOST_DEVICE operator float() const { return detail::kernels::BFloat16Format::decode(bits); }
};

namespace detail::kernels {

enum class Type : std::uint8_t { f32, f64, f16, bf16, i32, i64, u8, boolean, none };

template <class T>
inline constexpr Type type_of = std::is_same_v<T, float>          ? Type::f32
                                : std::is_same_v<T, double>       ? Type::f64
                                : std::is_same_v<T, Half>         ? Type::f16
                                : std::is_same_v<T, BFloat16>     ? Type::bf16
                                : std::is_same_v<T, std::int32_t> ? Type::i32
                                : std::is_same_v<T, std::int64_t> ? Type::i64
                                : std::is_same_v<T, std::uint8_t> ? Type::u8
                                : std::is_same_v<T, bool>         ? Type::boolean
                                                                  : Type::none;

constexpr bool is_short_float(Type type) { return type == Type::f16 || type == Type::bf16; }
constexpr bool is_float(Type type) { return type == Type::f32 || type == Type::f64 || is_short_float(type); }

constexpr std::int64_t size_of(Type type) {
  if (type == Type::f64 || type == Type::i64) return 8;
  if (type == Type::f32 || type == Type::i32) return 4;
  return is_short_float(type) ? 2 : 1;
}

constexpr const char* name_of(Type type) {
  constexpr const char* names[] = {"float",   "double",  "Half", "BFloat16", "int32_t",
                                   "int64_t", "uint8_t", "bool", "none"};
  return names[static_cast<int>(type)];
}

/// The type in which elements of `type` are computed.
constexpr Type computed_as(Type type) { return is_short_float(type) ? Type::f32 : type; }

/// Calls `work` with a zero of the float `type`.
template <class Work>
void with_float(Type type, const Work& work) {
  if (type == Type::f32)
    work(0.0F);
  else if (type == Type::f64)
    work(0.0);
  else if (type == Type::f16)
    work(Half());
  else
    work(BFloat16());
}

template <class T>
using Computed = std::conditional_t<is_short_float(type_of<T>), float, T>;

}  // namespace detail::kernels
}  // namespace axial

// The 16-bit floats, and their conversions.
#pragma once

#include <axial/config.hpp>
#include <axial/element/strict_math.hpp>
#include <cstdint>
#include <cstring>
#include <type_traits>

AXIAL_BEGIN_STRICT_MATH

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

}  // namespace axial

AXIAL_END_STRICT_MATH

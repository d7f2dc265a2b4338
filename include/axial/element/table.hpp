// The types that kernels read and write.
#pragma once

#include <axial/element/short_floats.hpp>

namespace axial::detail::kernels {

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

}  // namespace axial::detail::kernels

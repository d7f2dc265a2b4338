// The vectors in which fused expressions are evaluated. They are the compiler's own, since users do not see Highway.
//
// Code over them is compiled at the baseline and inlined into an AVX2 function too. It must therefore be always
// inlined, and pass vectors only by reference: by value, the two disagree on the calling convention. No vector may be
// wider than a register, as g++ would compare and select its lanes one by one.
#pragma once

#include <axial/config.hpp>
#include <axial/element/strict_math.hpp>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#define AXIAL_INLINE __attribute__((always_inline)) inline

/// Marks a function that has an instruction of AVX2. It cannot be always inlined into code for the baseline, but is
/// inlined once that is in an AVX2 function. The braces in its instruction hold both syntaxes of the assembler.
#define AXIAL_FOR_AVX2 __attribute__((target("avx2,fma"))) inline

AXIAL_BEGIN_STRICT_MATH

// The casts between vector types are C casts, because those are what every compiler takes for them.
namespace axial::detail::kernels {

template <class T, int Count>
struct VectorImpl {
  typedef T type __attribute__((vector_size(sizeof(T) * Count)));  // NOLINT(modernize-use-using): nvcc needs this form
};
template <class T, int Count>
using Vector = typename VectorImpl<T, Count>::type;

template <class V>
using LaneOf = std::decay_t<decltype(std::declval<V&>()[0])>;

/// The vector of `T` with as many lanes as `V`.
template <class T, class V>
using VectorLike = Vector<T, sizeof(V) / sizeof(LaneOf<V>)>;

template <int Bytes>
using SignedOfSize =
    std::conditional_t<Bytes == 1, std::int8_t, std::conditional_t<Bytes == 4, std::int32_t, std::int64_t>>;

/// The vector of integers as wide as those of `V`. Comparisons give it, with all bits set for true.
template <class V>
using Bits = VectorLike<SignedOfSize<sizeof(LaneOf<V>)>, V>;

/// How a formula whose widest element has `Widest` bytes fills registers of `Bytes`.
template <int Bytes, int Widest>
struct Filling {
  static constexpr int count = Bytes / Widest;

  /// A `bool` is a mask. Among wider elements, a byte takes 32 bits, as the processors have no vectors of a few bytes.
  template <class T>
  using Lane = std::conditional_t<std::is_same_v<T, bool>, SignedOfSize<Widest>,
                                  std::conditional_t<sizeof(T) == 1 && Widest != 1, std::int32_t, T>>;
};

/// The values of `T` that are evaluated at once, where `Fill` is a `Filling`.
template <class T, class Fill>
using Lanes = Vector<typename Fill::template Lane<T>, Fill::count>;

/// `out = mask ? a : b`, lane by lane.
template <class V>
AXIAL_INLINE void choose(V& out, const Bits<V>& mask, const V& a, const V& b) {
#ifndef AXIAL_CLANG_FAST_MATH
  // `?:` compares the mask with 0, which SSE2 cannot do for 64 bits.
  if constexpr (sizeof(LaneOf<V>) < 8 || sizeof(V) > 16)
    out = mask ? a : b;
  else
#endif
    out = (V)(((Bits<V>)a & mask) | ((Bits<V>)b & ~mask));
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

template <class V>
AXIAL_INLINE bool has_true_lane(const V& mask) {
  std::uint64_t words[sizeof(V) / 8];
  std::memcpy(words, &mask, sizeof mask);
  if constexpr (sizeof(V) == 32)
    return (words[0] | words[1] | words[2] | words[3]) != 0;
  else
    return (words[0] | words[sizeof(V) / 16]) != 0;
}

}  // namespace axial::detail::kernels

AXIAL_END_STRICT_MATH

// Dot products of four bytes in each lane, with the best instructions that the processor and Highway have. All are
// exact. Highway includes this file once for each instruction set.
#if defined(AXIAL_SIMD_BYTE_PRODUCTS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef AXIAL_SIMD_BYTE_PRODUCTS_INL_HPP
#undef AXIAL_SIMD_BYTE_PRODUCTS_INL_HPP
#else
#define AXIAL_SIMD_BYTE_PRODUCTS_INL_HPP
#endif

#include "simd/common-inl.hpp"

// Where `SumOfMulQuadAccumulate` is no single instruction, it is slower than the pairs below.
#undef AXIAL_QUAD_INSTRUCTION
#if HWY_MAJOR * 10000 + HWY_MINOR * 100 + HWY_PATCH < 10006 || HWY_TARGET == HWY_SCALAR
#define AXIAL_QUAD_INSTRUCTION 0
#elif HWY_ARCH_X86
#define AXIAL_QUAD_INSTRUCTION (HWY_TARGET <= HWY_AVX3_DL)
#elif HWY_ARCH_ARM_A64 && !defined(__ARM_FEATURE_DOTPROD)
#define AXIAL_QUAD_INSTRUCTION (HWY_TARGET < HWY_NEON)
#else
#define AXIAL_QUAD_INSTRUCTION 1
#endif

#undef AXIAL_X86_BYTES
#undef AXIAL_X86
#define AXIAL_X86_BYTES (HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4)
#if HWY_TARGET <= HWY_AVX3
#define AXIAL_X86(name) _mm512_##name
#elif HWY_TARGET == HWY_AVX2
#define AXIAL_X86(name) _mm256_##name
#else
#define AXIAL_X86(name) _mm_##name
#endif

#undef AXIAL_PAIR_INSTRUCTIONS
#define AXIAL_PAIR_INSTRUCTIONS (AXIAL_X86_BYTES || (HWY_ARCH_ARM_A64 && HWY_TARGET < HWY_EMU128))

HWY_BEFORE_NAMESPACE();
namespace axial::detail::kernels::cpu::HWY_NAMESPACE {

/// Four bytes in each lane.
using Quads = Vec<std::uint32_t>;
using Sums = Vec<std::int32_t>;

HWY_INLINE Quads repeat_quad(const std::int8_t* bytes) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return splat(word);
}

#if AXIAL_X86_BYTES
/// x86 multiplies unsigned bytes by signed ones, so the signs of the weights move to the inputs.
HWY_INLINE void move_signs(Quads& weights, Quads& inputs) {
#if HWY_TARGET <= HWY_AVX3
  inputs.raw = _mm512_mask_sub_epi8(inputs.raw, _mm512_movepi8_mask(weights.raw), _mm512_setzero_si512(), inputs.raw);
#else
  inputs.raw = AXIAL_X86(sign_epi8)(inputs.raw, weights.raw);
#endif
  weights.raw = AXIAL_X86(abs_epi8)(weights.raw);
}

HWY_INLINE Vec<std::int16_t> pair_products(Quads weights, Quads inputs) {
  return Vec<std::int16_t>{AXIAL_X86(maddubs_epi16)(weights.raw, inputs.raw)};
}

HWY_INLINE Sums add_pairs(Sums sums, Vec<std::int16_t> pairs) {
  return hn::Add(sums, Sums{AXIAL_X86(madd_epi16)(pairs.raw, splat<std::int16_t>(1).raw)});
}
#else
HWY_INLINE void move_signs(Quads& /*weights*/, Quads& /*inputs*/) {}
#endif

#if AXIAL_PAIR_INSTRUCTIONS && !AXIAL_X86_BYTES
HWY_INLINE Vec<std::int16_t> pair_products(Quads weights, Quads inputs) {
  const int8x16_t a = vreinterpretq_s8_u32(weights.raw);
  const int8x16_t b = vreinterpretq_s8_u32(inputs.raw);
  return Vec<std::int16_t>(vpaddq_s16(vmull_s8(vget_low_s8(a), vget_low_s8(b)), vmull_high_s8(a, b)));
}

HWY_INLINE Sums add_pairs(Sums sums, Vec<std::int16_t> pairs) { return Sums(vpadalq_s16(sums.raw, pairs.raw)); }
#endif

/// The byte of each lane that starts at `bit`, with its sign.
HWY_INLINE Sums signed_byte(Quads quads, int bit) {
  return hn::ShiftRight<24>(hn::BitCast(Tag<std::int32_t>(), hn::ShiftLeftSame(quads, 24 - bit)));
}

/// Adds to each lane the dot product of its `4 * Count` weights with as many `inputs`, none of which is -128. Weights
/// of 8 `Bits` are signed, and others unsigned.
template <int Bits, int Count>
HWY_INLINE Sums add_byte_products(Sums sums, const Quads* weights, const std::int8_t* inputs) {
#if !AXIAL_QUAD_INSTRUCTION && AXIAL_PAIR_INSTRUCTIONS
  auto pairs = hn::Zero(Tag<std::int16_t>());
#endif
#pragma GCC unroll 8
  for (int i = 0; i < Count; ++i) {
    Quads left = weights[i];
    Quads right = repeat_quad(inputs + 4 * i);
    if constexpr (Bits == 8) move_signs(left, right);
#if AXIAL_QUAD_INSTRUCTION
    const Tag<std::conditional_t<AXIAL_X86_BYTES, std::uint8_t, std::int8_t>> left_bytes;
    sums = hn::SumOfMulQuadAccumulate(Tag<std::int32_t>(), hn::BitCast(left_bytes, left),
                                      hn::BitCast(Tag<std::int8_t>(), right), sums);
#elif AXIAL_PAIR_INSTRUCTIONS
    // So many sums of two products fit into 16 bits.
    constexpr int run = std::clamp(128 >> Bits, 1, Count);
    pairs = i % run == 0 ? pair_products(left, right) : hn::Add(pairs, pair_products(left, right));
    if ((i + 1) % run == 0) sums = add_pairs(sums, pairs);
#else
    for (int bit = 0; bit < 32; bit += 8)
      sums = hn::Add(sums, hn::Mul(signed_byte(left, bit), signed_byte(right, bit)));
#endif
  }
  return sums;
}

}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

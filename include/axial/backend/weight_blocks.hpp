// The bits of the quantised formats, as GGUF lays them out. This compiles as device code too.
//
// The value at `i` of a block is `scale(block, i) * (code - zero) + offset(block, i)`. Both products are exact in
// `float`. `codes(block, i)` gives the codes at `i` to `i + 3`, for a multiple of 4, with the first in the lowest byte.
// A block must be aligned to 2 bytes.
#pragma once

#include <axial/backend/weight_formats.hpp>

namespace axial::detail::kernels {

AXIAL_HOST_DEVICE inline std::uint16_t half_word_at(const std::uint8_t* bytes) {
#ifdef __CUDA_ARCH__
  return *reinterpret_cast<const std::uint16_t*>(bytes);
#else
  return static_cast<std::uint16_t>(bytes[0] | bytes[1] << 8);
#endif
}

AXIAL_HOST_DEVICE inline std::uint32_t word_at(const std::uint8_t* bytes) {
  return half_word_at(bytes) | std::uint32_t{half_word_at(bytes + 2)} << 16;
}

AXIAL_HOST_DEVICE inline float half_at(const std::uint8_t* bytes) { return HalfFormat::decode(half_word_at(bytes)); }

/// In each byte of `word`, the `count` bits from `first` on.
AXIAL_HOST_DEVICE constexpr std::uint32_t bits_of_bytes(std::uint32_t word, int first, int count) {
  return word >> first & 0x01010101U * ((1U << count) - 1);
}

/// The lowest four bits of `bits`, one in each byte.
AXIAL_HOST_DEVICE constexpr std::uint32_t spread_bits(std::uint32_t bits) {
  return (bits & 15U) * 0x00204081U & 0x01010101U;
}

/// What most formats have: a block starts with its one scale, and has no offset.
template <WeightFormat Format, int Bits, int Zero>
struct PlainBlock {
  static constexpr WeightFormat format = Format;
  static constexpr int values = static_cast<int>(info_of(Format).block_values);
  static constexpr int bytes = static_cast<int>(info_of(Format).block_bytes);
  /// Codes of 8 bits are signed, and the others unsigned.
  static constexpr int bits = Bits;
  static constexpr int zero = Zero;
  /// How many adjacent values share a scale.
  static constexpr int scale_span = 32;
  static constexpr bool has_offset = false;

  AXIAL_HOST_DEVICE static float scale(const std::uint8_t* block, int /*i*/) { return half_at(block); }
  /// Negative, so that adding it keeps the sign of a zero.
  AXIAL_HOST_DEVICE static float offset(const std::uint8_t* /*block*/, int /*i*/) { return -0.0F; }
};

template <WeightFormat Format>
struct WeightBlock;

/// A scale, and 32 bytes.
template <>
struct WeightBlock<WeightFormat::q8_0> : PlainBlock<WeightFormat::q8_0, 8, 0> {
  AXIAL_HOST_DEVICE static std::uint32_t codes(const std::uint8_t* block, int i) { return word_at(block + 2 + i); }
};

/// Of 16 bytes, the low halves are the first 16 codes, and the high halves the others.
AXIAL_HOST_DEVICE inline std::uint32_t nibbles_at(const std::uint8_t* bytes, int i) {
  return bits_of_bytes(word_at(bytes + i % 16), i / 16 * 4, 4);
}

/// A scale, and 16 bytes of nibbles.
template <>
struct WeightBlock<WeightFormat::q4_0> : PlainBlock<WeightFormat::q4_0, 4, 8> {
  AXIAL_HOST_DEVICE static std::uint32_t codes(const std::uint8_t* block, int i) { return nibbles_at(block + 2, i); }
};

/// A scale, a word with the fifth bit of each code, and 16 bytes of nibbles.
template <>
struct WeightBlock<WeightFormat::q5_0> : PlainBlock<WeightFormat::q5_0, 5, 16> {
  AXIAL_HOST_DEVICE static std::uint32_t codes(const std::uint8_t* block, int i) {
    return nibbles_at(block + 6, i) | spread_bits(word_at(block + 2) >> i) << 4;
  }
};

/// The same with an offset after the scale.
template <>
struct WeightBlock<WeightFormat::q5_1> : PlainBlock<WeightFormat::q5_1, 5, 0> {
  static constexpr bool has_offset = true;

  AXIAL_HOST_DEVICE static std::uint32_t codes(const std::uint8_t* block, int i) {
    return WeightBlock<WeightFormat::q5_0>::codes(block + 2, i);
  }
  AXIAL_HOST_DEVICE static float offset(const std::uint8_t* block, int /*i*/) { return half_at(block + 2); }
};

/// Eight groups of 32 values. A block starts with a unit for their scales and one for their offsets. The next 12 bytes
/// hold two factors of 6 bits for each group.
template <WeightFormat Format, int Bits>
struct BlockOfGroups : PlainBlock<Format, Bits, 0> {
  static constexpr bool has_offset = true;

  AXIAL_HOST_DEVICE static float scale(const std::uint8_t* block, int i) { return part(block, i / 32, 0); }
  AXIAL_HOST_DEVICE static float offset(const std::uint8_t* block, int i) { return -part(block, i / 32, 1); }

  /// Two groups share 32 bytes: the first has their low halves.
  AXIAL_HOST_DEVICE static std::uint32_t low_bits(const std::uint8_t* nibbles, int i) {
    return bits_of_bytes(word_at(nibbles + i / 64 * 32 + i % 32), i / 32 % 2 * 4, 4);
  }

 private:
  /// The first four groups have the low 6 bits of a byte. The others have its top 2 bits above a nibble of the last 4.
  AXIAL_HOST_DEVICE static float part(const std::uint8_t* block, int group, int which) {
    const int byte = block[4 + 4 * which + group % 4];
    const int factor = group < 4 ? byte & 63 : (byte >> 6) << 4 | (block[8 + group] >> 4 * which & 15);
    return half_at(block + 2 * which) * static_cast<float>(factor);
  }
};

/// After those, 128 bytes of nibbles.
template <>
struct WeightBlock<WeightFormat::q4_k> : BlockOfGroups<WeightFormat::q4_k, 4> {
  AXIAL_HOST_DEVICE static std::uint32_t codes(const std::uint8_t* block, int i) { return low_bits(block + 16, i); }
};

/// Before the nibbles, 32 bytes in which each group has one bit.
template <>
struct WeightBlock<WeightFormat::q5_k> : BlockOfGroups<WeightFormat::q5_k, 5> {
  AXIAL_HOST_DEVICE static std::uint32_t codes(const std::uint8_t* block, int i) {
    return low_bits(block + 48, i) | bits_of_bytes(word_at(block + 16 + i % 32), i / 32, 1) << 4;
  }
};

/// 128 bytes of nibbles, 64 bytes of the top 2 bits, 16 signed factors, and their unit. Each half of the values has its
/// half of the nibbles and of the top bits.
template <>
struct WeightBlock<WeightFormat::q6_k> : PlainBlock<WeightFormat::q6_k, 6, 32> {
  static constexpr int scale_span = 16;

  AXIAL_HOST_DEVICE static std::uint32_t codes(const std::uint8_t* block, int i) {
    return bits_of_bytes(word_at(block + i / 128 * 64 + i % 64), i / 64 % 2 * 4, 4) |
           bits_of_bytes(word_at(block + 128 + i / 128 * 32 + i % 32), i / 32 % 4 * 2, 2) << 4;
  }
  AXIAL_HOST_DEVICE static float scale(const std::uint8_t* block, int i) {
    return half_at(block + 208) * static_cast<float>(static_cast<std::int8_t>(block[192 + i / 16]));
  }
};

/// Writes the `count` values from `first` on, which share a scale. Both are multiples of 4.
template <class Block>
AXIAL_HOST_DEVICE void decode_values(float* out, const std::uint8_t* block, int first, int count) {
  const float scale = Block::scale(block, first);
  const float offset = Block::offset(block, first);
  for (int i = 0; i < count; i += 4) {
    const std::uint32_t codes = Block::codes(block, first + i);
    for (int k = 0; k < 4; ++k)
      out[i + k] = scale * static_cast<float>(static_cast<std::int8_t>(codes >> 8 * k) - Block::zero) + offset;
  }
}

/// Returns `visit(WeightBlock<format>{})`. The format of a float stops the program.
template <class Visit>
auto with_weight_block(WeightFormat format, const Visit& visit) {
  switch (format) {
    case WeightFormat::q8_0: return visit(WeightBlock<WeightFormat::q8_0>{});
    case WeightFormat::q4_0: return visit(WeightBlock<WeightFormat::q4_0>{});
    case WeightFormat::q5_0: return visit(WeightBlock<WeightFormat::q5_0>{});
    case WeightFormat::q5_1: return visit(WeightBlock<WeightFormat::q5_1>{});
    case WeightFormat::q4_k: return visit(WeightBlock<WeightFormat::q4_k>{});
    case WeightFormat::q5_k: return visit(WeightBlock<WeightFormat::q5_k>{});
    case WeightFormat::q6_k: return visit(WeightBlock<WeightFormat::q6_k>{});
    case WeightFormat::f32:
    case WeightFormat::f16:
    case WeightFormat::bf16: break;
  }
  __builtin_trap();
}

}  // namespace axial::detail::kernels

// The functions of <axial/backend/cuda/instructions.cuh>, by the PTX manual.
#pragma once

#include <axial/element/table.hpp>
#include <cmath>

namespace emulator {

using Decode = float (*)(std::uint16_t);

template <class T>
inline constexpr Decode decoder_of = std::is_same_v<T, axial::Half> ? axial::detail::kernels::HalfFormat::decode
                                                                    : axial::detail::kernels::BFloat16Format::decode;

void load_matrices(std::uint32_t* pairs, std::uint32_t row, bool is_transposed);
void warp_multiply(Decode decode, float* c, const std::uint32_t* a, std::uint32_t b0, std::uint32_t b1);
void group_multiply(Decode decode, float* c, int tiles, std::uint64_t a, std::uint64_t b, bool adds);
void group_add_product(Decode decode, float* c, int tiles, const std::uint32_t* a, std::uint64_t b);

}  // namespace emulator

namespace axial::detail::kernels::cuda {

inline constexpr bool has_mma = true;
inline constexpr bool has_wgmma = true;

unsigned char* dynamic_shared();
std::uint32_t shared_address(const void* pointer);
void copy_async(std::uint32_t to, const void* from, bool is_valid);
void await_copies();
void publish_copies();
void begin_products();
void commit_products();
void await_products();

inline float exp2_fast(float x) { return x < -126 ? 0 : std::exp2(x); }

template <class T>
std::uint32_t rounded_pair(float low, float high) {
  return T(low).bits | std::uint32_t{T(high).bits} << 16;
}

template <bool Transposed>
void load_matrices(std::uint32_t (&pairs)[4], std::uint32_t row) {
  emulator::load_matrices(pairs, row, Transposed);
}

template <class T>
void warp_multiply(float (&c)[4], const std::uint32_t (&a)[4], std::uint32_t b0, std::uint32_t b1) {
  emulator::warp_multiply(emulator::decoder_of<T>, c, a, b0, b1);
}

template <class T>
void group_multiply(float (&c)[8][4], std::uint64_t a, std::uint64_t b, bool adds) {
  emulator::group_multiply(emulator::decoder_of<T>, reinterpret_cast<float*>(&c), 8, a, b, adds);
}

template <class T, int First, int Count, int Tiles>
void group_add_product(float (&c)[Tiles][4], const std::uint32_t (&a)[4], std::uint64_t b) {
  emulator::group_add_product(emulator::decoder_of<T>, reinterpret_cast<float*>(&c) + 4 * First, Count, a, b);
}

template <int Tiles>
void pin(float (&/*c*/)[Tiles][4]) {}

}  // namespace axial::detail::kernels::cuda

// The instructions of tensor cores, and the copies that feed them. An address of 32 bits is one in shared memory.
#pragma once

#include <axial/backend/cuda/launch.cuh>

#ifndef __CUDACC__
// Whoever runs the kernels without nvcc supplies the same functions.
#include <emulated_instructions.hpp>
#else

namespace axial::detail::kernels::cuda {

// Whether the code that nvcc is making now may use `mma.sync`, and `wgmma`.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
inline constexpr bool has_mma = true;
#else
inline constexpr bool has_mma = false;
#endif
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
inline constexpr bool has_wgmma = true;
#else
inline constexpr bool has_wgmma = false;
#endif

/// The shared memory that the launch asked for. It starts at a multiple of 1,024.
AXIAL_DEVICE unsigned char* dynamic_shared() {
  extern __shared__ __align__(1024) unsigned char axial_dynamic_shared[];
  return axial_dynamic_shared;
}

AXIAL_DEVICE std::uint32_t shared_address(const void* pointer) {
  return static_cast<std::uint32_t>(__cvta_generic_to_shared(pointer));
}

/// Starts to copy 16 bytes, or to write zeros without reading.
AXIAL_DEVICE void copy_async(std::uint32_t to, const void* from, bool is_valid) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(is_valid ? 16 : 0));
}

/// Waits for this thread's copies.
AXIAL_DEVICE void await_copies() { asm volatile("cp.async.wait_all;" ::: "memory"); }

AXIAL_DEVICE float exp2_fast(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

template <class T>
AXIAL_DEVICE std::uint32_t rounded_pair(float low, float high) {
  std::uint32_t pair;
  if constexpr (std::is_same_v<T, Half>)
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  else
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
}

/// The warp loads four matrices of 8x8. Each lane names one row.
template <bool Transposed>
AXIAL_DEVICE void load_matrices(std::uint32_t (&pairs)[4], std::uint32_t row) {
#define AXIAL_LDMATRIX(how)                                                           \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0,%1,%2,%3}, [%4];" \
               : "=r"(pairs[0]), "=r"(pairs[1]), "=r"(pairs[2]), "=r"(pairs[3])       \
               : "r"(row))
  if constexpr (Transposed)
    AXIAL_LDMATRIX(".trans");
  else
    AXIAL_LDMATRIX("");
#undef AXIAL_LDMATRIX
}

// An instruction's text must be a literal, so each is a macro of its two types.
#define AXIAL_FOR_TYPE(instruction)      \
  if constexpr (std::is_same_v<T, Half>) \
    instruction(".f16.f16");             \
  else                                   \
    instruction(".bf16.bf16")
#define AXIAL_TILE(c, j) "+f"(c[j][0]), "+f"(c[j][1]), "+f"(c[j][2]), "+f"(c[j][3])
#define AXIAL_8_TILES(c, j)                                                                                 \
  AXIAL_TILE(c, j), AXIAL_TILE(c, j + 1), AXIAL_TILE(c, j + 2), AXIAL_TILE(c, j + 3), AXIAL_TILE(c, j + 4), \
      AXIAL_TILE(c, j + 5), AXIAL_TILE(c, j + 6), AXIAL_TILE(c, j + 7)
#define AXIAL_FIRST_32                                         \
  "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16," \
  "%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define AXIAL_NEXT_32                                                \
  "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47," \
  "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define AXIAL_FIRST_64 AXIAL_FIRST_32 "," AXIAL_NEXT_32
#define AXIAL_WGMMA(n) "wgmma.mma_async.sync.aligned.m64n" #n "k16.f32"

/// The warp adds the product of 16x16 and 16x8 to `c`.
template <class T>
AXIAL_DEVICE void warp_multiply(float (&c)[4], const std::uint32_t (&a)[4], std::uint32_t b0, std::uint32_t b1) {
#define AXIAL_MMA(types)                                                                                         \
  asm("mma.sync.aligned.m16n8k16.row.col.f32" types ".f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])                                                           \
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1))
  AXIAL_FOR_TYPE(AXIAL_MMA);
#undef AXIAL_MMA
}

/// Four warps start on `c = a * transposed(b)`, plus `c` if it `adds`, over a depth of 16. `a` and `b` describe tiles
/// in shared memory.
template <class T>
AXIAL_DEVICE void group_multiply(float (&c)[8][4], std::uint64_t a, std::uint64_t b, bool adds) {
#define AXIAL_SCORES(types)                                                                                  \
  asm volatile("{.reg .pred p; setp.ne.b32 p, %34, 0; " AXIAL_WGMMA(64) types " {" AXIAL_FIRST_32            \
                                                                              "}, %32, %33, p, 1, 1, 0, 0;}" \
               : AXIAL_8_TILES(c, 0)                                                                         \
               : "l"(a), "l"(b), "r"(int{adds}))
  AXIAL_FOR_TYPE(AXIAL_SCORES);
#undef AXIAL_SCORES
}

/// Four warps start to add `a * b` to `Count` tiles of `c` from `First` on, with `a` in registers. `Count` is 8 or 16.
template <class T, int First, int Count, int Tiles>
AXIAL_DEVICE void group_add_product(float (&c)[Tiles][4], const std::uint32_t (&a)[4], std::uint64_t b) {
#define AXIAL_NARROW(types)                                                                       \
  asm volatile(AXIAL_WGMMA(64) types " {" AXIAL_FIRST_32 "}, {%32,%33,%34,%35}, %36, 1, 1, 1, 1;" \
               : AXIAL_8_TILES(c, First)                                                          \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b))
#define AXIAL_WIDE(types)                                                                          \
  asm volatile(AXIAL_WGMMA(128) types " {" AXIAL_FIRST_64 "}, {%64,%65,%66,%67}, %68, 1, 1, 1, 1;" \
               : AXIAL_8_TILES(c, First), AXIAL_8_TILES(c, First + 8)                              \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b))
  if constexpr (Count == 8) {
    AXIAL_FOR_TYPE(AXIAL_NARROW);
  } else {
    AXIAL_FOR_TYPE(AXIAL_WIDE);
  }
#undef AXIAL_NARROW
#undef AXIAL_WIDE
}

/// Keeps the compiler from moving uses of `c` across the start or the end of the group's products.
template <int Tiles>
AXIAL_DEVICE void pin(float (&c)[Tiles][4]) {
  AXIAL_UNROLL
  for (int j = 0; j < Tiles; ++j) asm volatile("" : AXIAL_TILE(c, j)::"memory");
}

/// Shows this thread's finished copies to the group's products, which read shared memory by another path.
AXIAL_DEVICE void publish_copies() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }
AXIAL_DEVICE void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
AXIAL_DEVICE void commit_products() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
AXIAL_DEVICE void await_products() { asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory"); }

#undef AXIAL_FOR_TYPE
#undef AXIAL_TILE
#undef AXIAL_8_TILES
#undef AXIAL_FIRST_32
#undef AXIAL_NEXT_32
#undef AXIAL_FIRST_64
#undef AXIAL_WGMMA

}  // namespace axial::detail::kernels::cuda

#endif

// Starting a kernel.
#pragma once

#include <axial/backend/cuda/architecture.hpp>

#include <cuda_runtime.h>

#include <axial/backend/cuda/checks.hpp>
#include <axial/backend/cuda/groups.hpp>
#include <axial/backend/cuda/runtime.hpp>

#define AXIAL_DEVICE __device__ __forceinline__

// Without the 1, ptxas spills a few registers whenever that lets one more block fit.
#define AXIAL_BLOCK_SIZE(threads) __launch_bounds__(threads, 1)

// An array stays in registers only if every loop over it is unrolled.
#ifdef __CUDA_ARCH__
#define AXIAL_UNROLL _Pragma("unroll")
#define AXIAL_UNROLL_TWICE _Pragma("unroll 2")
#define AXIAL_UNROLL_FOUR_TIMES _Pragma("unroll 4")
#define AXIAL_NO_UNROLL _Pragma("unroll 1")
#else
#define AXIAL_UNROLL
#define AXIAL_UNROLL_TWICE
#define AXIAL_UNROLL_FOUR_TIMES
#define AXIAL_NO_UNROLL
#endif

namespace axial::detail::kernels::cuda {

/// The second argument of a kernel that may start while those before it still run, which hides the time that a start
/// takes. It does so only in a graph, from sm_90 on.
struct EarlyStart {
  std::int64_t first_block;
  /// The blocks below this number are likely to be there before the wait is over.
  std::int64_t early_blocks = 0;

  AXIAL_DEVICE std::int64_t block() const { return first_block + blockIdx.x; }

  /// A warp uses the time before the wait to fetch the first 4 KiB of `bytes` into the L2 cache, which sees every
  /// write.
  AXIAL_DEVICE void prefetch([[maybe_unused]] const void* data, [[maybe_unused]] std::int64_t bytes) const {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    const unsigned place = threadIdx.x % warp_size * 128;
    if (block() < early_blocks && place < bytes)
      asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(data) + place));
#endif
  }

  /// Lets the next kernel start, waits for the earlier ones to end, and gives the block's number. Every thread calls
  /// this, and before it, reads and writes no global memory.
  AXIAL_DEVICE std::int64_t wait() const {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
    return block();
  }
};

/// Runs `blocks` blocks, in as many grids as that takes. A block's number is the kernel's second argument plus
/// `blockIdx.x`: the other two dimensions of a grid end at 65,535.
template <class Job, class Start>
void launch(void (*kernel)(Job, Start), const Job& job, std::int64_t blocks, int threads = block_size,
            int shared_bytes = 0) {
  const Target& to = target();
  cudaLaunchConfig_t config{};
  config.blockDim = dim3(static_cast<unsigned>(threads));
  config.dynamicSmemBytes = static_cast<std::size_t>(shared_bytes);
  config.stream = to.stream;
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  Start start{};
  if constexpr (std::is_same_v<Start, EarlyStart>) {
    if (may_start_early(reinterpret_cast<const void*>(kernel))) {
      config.attrs = &early;
      config.numAttrs = 1;
      start.early_blocks = std::int64_t{to.processors} * 8;
    }
  }
  for (std::int64_t first = 0; first < blocks; first += to.most_blocks) {
    config.gridDim = dim3(static_cast<unsigned>(blocks - first < to.most_blocks ? blocks - first : to.most_blocks));
    if constexpr (std::is_same_v<Start, EarlyStart>)
      start.first_block = first;
    else
      start = first;
    check(cudaLaunchKernelEx(&config, kernel, job, start), "a kernel launch");
  }
}

AXIAL_DEVICE int thread_number() { return static_cast<int>(threadIdx.x); }

/// Of all the threads that find a fault, the first records it.
AXIAL_DEVICE void report(const Reporter& reporter, std::int64_t id = 0, std::int64_t limit = 0) {
  if (atomicCAS(&reporter.finding->found, 0, 1) != 0) return;
  reporter.finding->subject = reporter.subject;
  reporter.finding->id = id;
  reporter.finding->limit = limit;
}

}  // namespace axial::detail::kernels::cuda

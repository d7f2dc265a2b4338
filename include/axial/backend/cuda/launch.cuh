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
#define AXIAL_NO_UNROLL _Pragma("unroll 1")
#else
#define AXIAL_UNROLL
#define AXIAL_NO_UNROLL
#endif

namespace axial::detail::kernels::cuda {

/// Runs `blocks` blocks, in as many grids as that takes. A block's number is the kernel's second argument plus
/// `blockIdx.x`: the other two dimensions of a grid end at 65,535.
template <class Job>
void launch(void (*kernel)(Job, std::int64_t), const Job& job, std::int64_t blocks, int threads = block_size,
            int shared_bytes = 0) {
  const Target& to = target();
  for (std::int64_t first = 0; first < blocks; first += to.most_blocks) {
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(static_cast<unsigned>(blocks - first < to.most_blocks ? blocks - first : to.most_blocks));
    config.blockDim = dim3(static_cast<unsigned>(threads));
    config.dynamicSmemBytes = static_cast<std::size_t>(shared_bytes);
    config.stream = to.stream;
    check(cudaLaunchKernelEx(&config, kernel, job, first), "a kernel launch");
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

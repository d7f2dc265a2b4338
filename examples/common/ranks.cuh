// Which GPU a rank takes.
#pragma once

#include <cuda_runtime.h>

#include "ranks.hpp"

namespace examples {

/// Makes the GPU of the local rank the current one. A scheduler may show each rank only its own, so it counts round.
inline void take_own_gpu(const Job& job) {
  if (job.local_rank == 0) return;
  int count = 0;
  cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess) status = cudaSetDevice(count > 0 ? job.local_rank % count : 0);
  if (status != cudaSuccess) throw axial::CudaError(std::string("--cuda: ") + cudaGetErrorString(status));
}

}  // namespace examples

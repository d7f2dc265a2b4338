// Choosing the GPU and the stream. Any compiler may include this; link `axial::cuda`.
#pragma once

#include <axial/kernels/cuda/runtime.hpp>
#include <axial/shape/error.hpp>

namespace axial {
namespace detail {

/// `work()`, whose failure becomes a `CudaError` that names the operation.
template <class Work>
auto on_cuda(const char* operation, const Work& work) {
  try {
    return work();
  } catch (const kernels::cuda::Failure& failure) {
    fail<CudaError>(operation, {failure.cause.c_str()});
  }
}

}  // namespace detail

/// While it lives, this thread's operations run on `device`, in `stream`: a `cudaStream_t` of that device that outlives
/// the scope, or the default stream. They follow the work before the scope, and the work after it follows them.
class CudaScope {
 public:
  explicit CudaScope(int device, CUstream_st* stream = nullptr);
  CudaScope(const CudaScope&) = delete;
  CudaScope& operator=(const CudaScope&) = delete;
  ~CudaScope() = default;

 private:
  std::unique_ptr<detail::kernels::cuda::Scope> scope_;
};

/// The number of GPUs; 0 without a driver.
int cuda_device_count();

/// The `cudaStream_t` of this thread's operations, for launching other kernels in order with them.
CUstream_st* cuda_stream();

/// Waits for that stream. Throws `CudaError` if some work in it failed.
void cuda_synchronize();

}  // namespace axial

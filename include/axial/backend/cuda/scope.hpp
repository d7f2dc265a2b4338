// Choosing the GPU and the stream. Any compiler may include this; link `axial::cuda`.
#pragma once

#include <axial/backend/cuda/checks.hpp>
#include <axial/shape/error.hpp>
#include <utility>

namespace axial {
namespace detail {

/// Throws what the operation itself would have, had its check not been deferred.
[[noreturn]] void fail_on_finding(const kernels::cuda::Finding& finding);

/// Sets one of the thread's preferences while it lives.
template <bool kernels::cuda::Preferences::*Which>
class Preferring {
 public:
  explicit Preferring(bool value = true) : before_(std::exchange(kernels::cuda::preferences().*Which, value)) {}
  Preferring(const Preferring&) = delete;
  Preferring& operator=(const Preferring&) = delete;
  ~Preferring() { kernels::cuda::preferences().*Which = before_; }

 private:
  bool before_;
};

/// `work()`, whose failure becomes a `CudaError` that names the operation.
template <class Work>
auto on_cuda(const char* operation, const Work& work) {
  try {
    return work();
  } catch (const kernels::cuda::Failure& failure) {
    fail<CudaError>(operation, {failure.cause.c_str()});
  } catch (const kernels::cuda::DeferredFailure& failure) {
    fail_on_finding(failure.finding);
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

/// While it lives, this thread's operations do not wait to check ids and integer divisors. They skip a bad one and
/// record it on the device, and the thread's next call that waits throws, also after the scope has ended.
class CudaDeferredChecks {
  detail::Preferring<&detail::kernels::cuda::Preferences::defers_checks> preferring_{true};
};

/// While it lives, this thread's `float` products and convolutions may round their inputs to TF32, which has 10 bits of
/// fraction, and use tensor cores.
class CudaAllowTf32 {
  detail::Preferring<&detail::kernels::cuda::Preferences::allows_tf32> preferring_{true};
};

/// The number of GPUs; 0 without a driver.
int cuda_device_count();

/// The `cudaStream_t` of this thread's operations, for launching other kernels in order with them.
CUstream_st* cuda_stream();

/// Waits for that stream. Throws `CudaError` if some work in it failed.
void cuda_synchronize();

}  // namespace axial

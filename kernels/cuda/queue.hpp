// A stream, and what takes over its memory when it is gone.
#pragma once

#include <cuda_runtime.h>

#include <axial/kernels/cuda/runtime.hpp>
#include <mutex>

namespace axial::detail::kernels::cuda {

/// Each device has one for its default stream, which is always open, and each scope has its own.
struct Queue {
  Target target{};
  cudaMemPool_t pool = nullptr;
  /// The queue on the same device that waits for this one when it closes.
  std::shared_ptr<Queue> heir;
  /// The caller may destroy the stream once its scope has ended, so other threads use it only under the lock.
  mutable std::mutex mutex;
  bool is_open = true;
};

/// Makes the later work of `waiting` follow the earlier work of `first`. Both are on the current device.
void order(const Queue& first, const Queue& waiting);

/// Runs `work()` with `device` current.
template <class Work>
void on_device(int device, const Work& work) {
  int before = 0;
  check(cudaGetDevice(&before), "cudaGetDevice");
  if (before == device) return work();
  check(cudaSetDevice(device), "cudaSetDevice");
  try {
    work();
  } catch (...) {
    check(cudaSetDevice(before), "cudaSetDevice");
    throw;
  }
  check(cudaSetDevice(before), "cudaSetDevice");
}

/// Keeps a failure for the thread's next operation.
void postpone(const char* cause) noexcept;

/// Runs `work()` for a destructor.
template <class Work>
void without_throwing(const Work& work) noexcept {
  try {
    work();
  } catch (const Failure& failure) {
    postpone(failure.cause.c_str());
  } catch (const std::exception& error) {
    postpone(error.what());
  }
}

}  // namespace axial::detail::kernels::cuda

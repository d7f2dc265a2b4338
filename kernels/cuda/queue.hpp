// A stream, and what takes over its memory when it is gone.
#pragma once

#include <cuda_runtime.h>

#include <atomic>
#include <axial/backend/cuda/runtime.hpp>
#include <mutex>
#include <thread>

#include "context.hpp"

namespace axial::detail::kernels::cuda {

class GraphMemory;
struct ResidentTable;

/// Each device has one for its default stream, which is always open, and each scope has its own.
struct Queue {
  Target target{};
  /// Null on a device without memory pools.
  cudaMemPool_t pool = nullptr;
  /// The queue on the same device that waits for this one when it closes; null for the default one.
  std::shared_ptr<Queue> parent;
  /// The default queue of the device.
  Queue* root = this;
  /// How often the root has been made to wait for another queue, or for a scope, how many of those it has followed.
  std::atomic<std::uint64_t> handovers{0};
  std::thread::id thread;
  /// Set if the stream is being captured, or was.
  std::shared_ptr<GraphMemory> graph_memory;

  /// It guards the rest. The caller may destroy the stream once its scope has ended, so other threads use that only
  /// under the lock too.
  std::mutex mutex;
  bool is_open = true;
  /// What other threads have freed, if only this one can name the stream.
  std::vector<void*> freed_elsewhere;
  /// The tables of lengths that were uploaded last.
  std::vector<std::weak_ptr<ResidentTable>> recent_tables;
};

/// Makes the later work of `waiting` follow the earlier work of `first`. Both are on the current device.
void order(const Queue& first, const Queue& waiting);

/// Makes the later work of all queues of the device follow the earlier work of this one.
void hand_over(const Queue& queue);

/// Makes the calling thread's `queue` follow all that has been handed over.
void catch_up(Queue& queue);

/// Frees memory after the work that is in `queue`.
void free_in(const Queue& queue, void* data);

/// While it lives, a thread that is capturing may allocate and use other streams.
class OutsideCapture {
 public:
  OutsideCapture();
  OutsideCapture(const OutsideCapture&) = delete;
  OutsideCapture& operator=(const OutsideCapture&) = delete;
  ~OutsideCapture();

 private:
  bool is_needed_;
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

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

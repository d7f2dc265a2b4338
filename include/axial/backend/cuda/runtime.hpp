// Devices, streams and memory, as compiled in kernels/cuda/. Everything is queued on the calling thread's stream.
#pragma once

#include <axial/backend/calls.hpp>
#include <cstddef>
#include <string>
#include <vector>

struct CUstream_st;  // NOLINT(readability-identifier-naming): CUDA's own

namespace axial::detail::kernels::cuda {

/// What everything here throws. The caller knows the operation, and makes a `CudaError` of it.
struct Failure {
  std::string cause;
};

/// Throws unless `status`, a `cudaError_t`, is success.
void check(int status, const char* call);

struct Target {
  int device;
  CUstream_st* stream;
  /// The most blocks in a grid.
  std::int64_t most_blocks;
  int processors;
  /// The compute capability, as in 80 or 90.
  int architecture;
  /// The most shared memory that a block can be given.
  int most_shared_bytes;
};

/// How the calling thread wants its work done.
struct Preferences {
  bool defers_checks = false;
  bool allows_tf32 = false;
  /// These let tests and benchmarks reach the other kernels on one machine.
  bool avoids_wgmma = false;
  bool avoids_cudnn = false;
  bool avoids_early_starts = false;
};

Preferences& preferences();

/// Whether the calling thread's work is being recorded in a graph.
bool is_capturing();

/// Lets `kernel` have `shared_bytes` on the thread's device. Returns false if that has too few, or if the kernel's
/// launch bounds there are below `threads`, which is how a kernel says that it was compiled without its instructions.
bool make_launchable(const void* kernel, int threads, int shared_bytes);

/// Whether a `kernel` with an `EarlyStart` is going into a graph, and was compiled with the instruction to wait.
bool may_start_early(const void* kernel);

/// Where the calling thread's work goes.
const Target& target();

/// 0 if there is no driver.
int device_count();

/// Waits for the stream, and releases the cached memory above the limit.
void synchronize();

struct Queue;
class DeviceSwitch;

/// Sends the thread's work to a stream, in order with the work before and after it on that device. It also follows the
/// work of the scopes that other threads have closed.
class Scope {
 public:
  Scope(int device, CUstream_st* stream);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();

  /// The queue that the calling thread uses for `device`.
  static const std::shared_ptr<Queue>& queue_for(int device);
  /// The same for the current device.
  static const std::shared_ptr<Queue>& queue();
  static bool is_captured();

 private:
  std::shared_ptr<Queue> queue_;
  const Scope* enclosing_;
  std::unique_ptr<DeviceSwitch> device_;
};

/// Device memory, aligned to 256 bytes. Its release waits for the work that is queued, so it may end before that runs.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t bytes);
  /// A copy of host memory, which kernels only read.
  Buffer(const void* values, std::size_t bytes);
  /// The same two in a given queue.
  Buffer(std::shared_ptr<Queue> queue, std::size_t bytes);
  Buffer(std::shared_ptr<Queue> queue, const void* values, std::size_t bytes);
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer();

  template <class T = void>
  T* data() const {
    return static_cast<T*>(data_);
  }
  std::size_t size() const { return bytes_; }
  Queue* queue() const { return queue_.get(); }

 private:
  void swap(Buffer& other) noexcept {
    queue_.swap(other.queue_);
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
  }

  std::shared_ptr<Queue> queue_;
  void* data_ = nullptr;
  std::size_t bytes_ = 0;
};

/// `from` may change as soon as this returns.
void upload(void* to, const void* from, std::size_t bytes);
/// Waits for the stream.
void download(void* to, const void* from, std::size_t bytes);
void copy_on_device(void* to, const void* from, std::size_t bytes);
void clear(void* memory, std::size_t bytes);

/// Throws unless kernels on the current device can use the memory at `data`.
void check_reachable(const void* data);

/// The device that holds `data`; for memory that none does, the current one.
int device_of(const void* data);

/// `lengths` on the device. Their *starts* follow them: the sum of those before each, and then that of all. They are
/// uploaded once for each scope, and `copies` keeps them.
const std::int64_t* resident(const std::vector<std::int64_t>& lengths, std::shared_ptr<void>& copies);

/// If writing `out` could change an element of `in` before it is read, points `in` at a copy, which it returns.
Buffer detach(const Domain& domain, const Operand& out, Operand& in);

/// Whether an `argmax` or `argmin` found something wherever its result is valid. The call's lengths are on the host.
/// This waits for the stream only if they leave a doubt.
bool all_found(const Reduce& call);

}  // namespace axial::detail::kernels::cuda

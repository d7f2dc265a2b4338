// Devices, streams and memory, as compiled in kernels/cuda/. Everything is queued on the calling thread's stream.
#pragma once

#include <axial/kernels/calls.hpp>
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
};

/// Where the calling thread's work goes.
const Target& target();

/// 0 if there is no driver.
int device_count();

/// Waits for the stream, and releases the cached memory above the limit.
void synchronize();

struct Queue;

/// Sends the thread's work to a stream, in order with the work before and after it on that device.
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

 private:
  std::shared_ptr<Queue> queue_;
  const Scope* enclosing_;
  int device_before_ = 0;
};

/// Device memory, aligned to 256 bytes. Its release waits for the work that is queued, so it may end before that runs.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t bytes);
  /// A copy of host memory.
  Buffer(const void* values, std::size_t bytes);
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
  const Queue* queue() const { return queue_.get(); }

 private:
  void swap(Buffer& other) noexcept {
    queue_.swap(other.queue_);
    std::swap(data_, other.data_);
  }

  std::shared_ptr<Queue> queue_;
  void* data_ = nullptr;
};

/// `from` may change as soon as this returns.
void upload(void* to, const void* from, std::size_t bytes);
/// Waits for the stream.
void download(void* to, const void* from, std::size_t bytes);
void clear(void* memory, std::size_t bytes);

/// Throws unless kernels on the current device can use the memory at `data`.
void check_reachable(const void* data);

/// The device that holds `data`; for memory that none does, the current one.
int device_of(const void* data);

/// `values` on the device. They are uploaded once for each scope, and `copies` keeps them.
const std::int64_t* resident(const std::vector<std::int64_t>& values, std::shared_ptr<void>& copies);

/// If writing `out` could change an element of `in` before it is read, points `in` at a copy, which it returns.
Buffer detach(const Domain& domain, const Operand& out, Operand& in);

/// Whether an `argmax` or `argmin` found something wherever its result is valid. The call's lengths are on the host.
/// This waits for the stream only if they leave a doubt.
bool all_found(const Reduce& call);

/// A status that a kernel sets, zero at first.
template <class T>
class Report {
 public:
  Report() : buffer_(sizeof(T)) { clear(data(), sizeof(T)); }

  T* data() const { return buffer_.data<T>(); }

  /// Waits for the stream.
  T read() const {
    T value{};
    download(&value, data(), sizeof value);
    return value;
  }

 private:
  Buffer buffer_;
};

}  // namespace axial::detail::kernels::cuda

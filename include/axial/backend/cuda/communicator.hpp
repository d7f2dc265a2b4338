// The collectives of NCCL, as compiled in kernels/cuda/. Each is queued on the calling thread's stream.
#pragma once

#include <axial/backend/cuda/runtime.hpp>

namespace axial::detail::kernels::cuda {

/// Bytes that tell the thread's GPU from all others, on any host. Throws in a build without NCCL.
std::string gpu_identity();

/// The bytes by which the ranks of one new communicator find each other.
std::string communicator_id();

/// One rank's end of a group of GPUs. All ranks make the same calls, and counts may be 0.
class Communicator {
 public:
  Communicator() = default;
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  /// NCCL waits here until each graph that has captured a collective is destroyed. So those must go first.
  virtual ~Communicator() = default;

  int device() const { return device_; }

  /// Has the destructor cancel what is queued, and not wait for it.
  void abandon() noexcept { is_abandoned_ = true; }
  bool is_abandoned() const { return is_abandoned_; }

  /// `in` may be `out`.
  virtual void sum(const void* in, void* out, std::int64_t count, Type type) const = 0;
  /// `in` has `counts` elements for one rank after another, and `out` gets the sum of this rank's.
  virtual void scatter_sum(const void* in, void* out, const std::vector<std::int64_t>& counts, Type type) const = 0;
  /// `out` gets the `bytes` of one rank's `in` after another.
  virtual void gather(const void* in, void* out, const std::vector<std::int64_t>& bytes) const = 0;
  virtual void broadcast(void* data, std::int64_t bytes, int root) const = 0;

 private:
  int device_ = target().device;
  bool is_abandoned_ = false;
};

/// On the thread's device, and outside a capture. It waits for the other ranks.
std::unique_ptr<Communicator> make_communicator(const std::string& id, int rank, int size);

}  // namespace axial::detail::kernels::cuda

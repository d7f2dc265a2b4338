// Stream-ordered memory, and copies to and from it.
#include <algorithm>
#include <axial/backend/cuda/checks.hpp>

#include "common/cache_limit.hpp"
#include "common/overlap.hpp"
#include "graph_memory.hpp"

namespace axial::detail::kernels::cuda {
namespace {

constexpr std::uintptr_t buffer_alignment = 256;

/// Frees in the stream that allocated, or in its parent, after the work in this thread's queue, `user`.
void release(void* data, Queue& home, const Queue& user) {
  const std::lock_guard<std::mutex> lock(home.mutex);
  if (!home.is_open) return release(data, *home.parent, user);
  if (home.target.stream == cudaStreamPerThread && home.thread != std::this_thread::get_id()) {
    // Here, that handle would name this thread's own stream.
    hand_over(user);
    home.freed_elsewhere.push_back(data);
    return;
  }
  order(user, home);
  free_in(home, data);
}

cudaPointerAttributes attributes_of(const void* data) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, data), "cudaPointerGetAttributes");
  return attributes;
}

std::uint64_t pool_bytes(cudaMemPool_t pool, cudaMemPoolAttr which) {
  std::uint64_t bytes = 0;
  check(cudaMemPoolGetAttribute(pool, which, &bytes), "cudaMemPoolGetAttribute");
  return bytes;
}

/// Gives the system the pool's unused memory above `limit`.
void trim(cudaMemPool_t pool, std::size_t limit) {
  if (!pool) return;
  const std::uint64_t used = pool_bytes(pool, cudaMemPoolAttrUsedMemCurrent);
  const std::uint64_t reserved = pool_bytes(pool, cudaMemPoolAttrReservedMemCurrent);
  if (reserved > used && reserved - used > limit) check(cudaMemPoolTrimTo(pool, used + limit), "cudaMemPoolTrimTo");
}

/// The thread's queue, for a call that will wait for it.
const Queue& awaitable_queue() {
  const Queue& queue = *Scope::queue();
  if (queue.graph_memory)
    throw Failure{"this waits for the GPU, and a captured function cannot. Do it before or after the captured part"};
  return queue;
}

void wait_for(const Queue& queue) {
  wait_and_report(queue);
  trim(queue.pool, cache_limit());
}

// Nothing may throw between queuing a copy and waiting for it, or it would outlive the host's memory.
void upload_in(const Queue& queue, void* to, const void* from, std::size_t bytes) {
  const OutsideCapture outside;
  // CUDA stages ordinary memory during the call, but reads pinned memory later.
  const bool is_pinned = attributes_of(from).type != cudaMemoryTypeUnregistered;
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, queue.target.stream), "copying to the GPU");
  if (is_pinned) check(cudaStreamSynchronize(queue.target.stream), "work on the GPU");
}

}  // namespace

void free_in(const Queue& queue, void* data) {
  if (queue.pool) return check(cudaFreeAsync(data, queue.target.stream), "cudaFreeAsync");
  check(cudaStreamSynchronize(queue.target.stream), "work on the GPU");
  check(cudaFree(data), "cudaFree");
}

Buffer::Buffer(std::size_t bytes) : Buffer(Scope::queue(), bytes) {}

Buffer::Buffer(const void* values, std::size_t bytes) : Buffer(Scope::queue(), values, bytes) {}

// An empty tensor has an address too, which tells it from one that was moved from.
Buffer::Buffer(std::shared_ptr<Queue> queue, std::size_t bytes)
    : queue_(std::move(queue)), bytes_(std::max<std::size_t>(bytes, 1)) {
  if (queue_->graph_memory) {
    data_ = queue_->graph_memory->take(bytes_);
    return;
  }
  const OutsideCapture outside;
  const cudaError_t status = queue_->pool ? cudaMallocFromPoolAsync(&data_, bytes_, queue_->pool, queue_->target.stream)
                                          : cudaMalloc(&data_, bytes_);
  if (status == cudaSuccess) return;
  // The pool keeps all that it got while it tried, which may be the whole card.
  without_throwing([&] { trim(queue_->pool, 0); });
  check(status, ("allocating " + std::to_string(bytes) + " bytes on the GPU").c_str());
}

Buffer::Buffer(std::shared_ptr<Queue> queue, const void* values, std::size_t bytes) {
  if (queue->graph_memory) {
    // The graph owns it.
    data_ = queue->graph_memory->constant(values, bytes);
    return;
  }
  Buffer filled(std::move(queue), bytes);
  upload_in(*filled.queue_, filled.data_, values, bytes);
  swap(filled);
}

Buffer::~Buffer() {
  if (!data_ || !queue_) return;
  without_throwing([&] {
    if (queue_->graph_memory) return queue_->graph_memory->give_back(data_);
    GraphMemory::notice_release(data_, bytes_);
    const OutsideCapture outside;
    on_device(queue_->target.device, [&] {
      Queue* user = Scope::queue_for(queue_->target.device).get();
      if (user->graph_memory) user = user->parent.get();
      catch_up(*user);
      release(data_, *queue_, *user);
    });
  });
}

void synchronize() { wait_for(awaitable_queue()); }

void upload(void* to, const void* from, std::size_t bytes) {
  const Queue& queue = *Scope::queue();
  // A replay may overwrite `to`, so each starts from a constant.
  if (queue.graph_memory) return copy_on_device(to, queue.graph_memory->constant(from, bytes), bytes);
  upload_in(queue, to, from, bytes);
}

void copy_on_device(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, target().stream), "copying on the GPU");
}

void download(void* to, const void* from, std::size_t bytes) {
  const Queue& queue = awaitable_queue();
  // On another device, this stream would not follow the work that writes it.
  check_reachable(from);
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, queue.target.stream), "copying from the GPU");
  wait_for(queue);
}

void clear(void* memory, std::size_t bytes) {
  check(cudaMemsetAsync(memory, 0, bytes, target().stream), "cudaMemsetAsync");
}

int device_of(const void* data) {
  const int current = target().device;
  if (!data) return current;
  const cudaPointerAttributes attributes = attributes_of(data);
  return attributes.type == cudaMemoryTypeDevice ? attributes.device : current;
}

void check_reachable(const void* data) {
  const Queue& queue = *Scope::queue();
  const int device = queue.target.device;
  if (queue.graph_memory) queue.graph_memory->watch(data);
  const cudaPointerAttributes attributes = attributes_of(data);
  if (attributes.type == cudaMemoryTypeUnregistered)
    throw Failure{"an operand wraps host memory. Copy that with to<Cuda>(x)"};
  if (attributes.type == cudaMemoryTypeDevice && attributes.device != device) {
    throw Failure{"an operand is on device " + std::to_string(attributes.device) +
                  ", but the operation runs on device " + std::to_string(device) +
                  ". Use a CudaScope, or move it through the Host"};
  }
}

Buffer detach(const Domain& domain, const Operand& out, Operand& in) {
  if (!conflicts(domain, out, in)) return {};
  // All the bytes between its first and last elements are copied, so that it keeps its strides and its alignment.
  const auto [begin, end] = footprint(domain, in);
  const std::uintptr_t skew = begin % buffer_alignment;
  const std::uintptr_t origin = reinterpret_cast<std::uintptr_t>(in.data) - begin;
  Buffer copy(skew + end - begin);
  std::byte* const first = copy.data<std::byte>() + skew;
  copy_on_device(first, static_cast<std::byte*>(in.data) - origin, end - begin);
  in.data = first + origin;
  return copy;
}

}  // namespace axial::detail::kernels::cuda

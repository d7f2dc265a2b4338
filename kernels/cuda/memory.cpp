// Stream-ordered memory, and copies to and from it.
#include <algorithm>
#include <axial/kernels/cpu.hpp>

#include "../cpu/copy.hpp"
#include "queue.hpp"

namespace axial::detail::kernels::cuda {
namespace {

constexpr std::uintptr_t buffer_alignment = 256;

/// Frees in the stream that allocated, or in its heir, after the work that this thread has queued.
void release(void* data, const Queue& home) {
  const std::lock_guard<std::mutex> lock(home.mutex);
  if (!home.is_open) return release(data, *home.heir);
  order(*Scope::queue_for(home.target.device), home);
  check(cudaFreeAsync(data, home.target.stream), "cudaFreeAsync");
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

void wait_for(const Queue& queue) {
  check(cudaStreamSynchronize(queue.target.stream), "work on the GPU");
  const std::uint64_t used = pool_bytes(queue.pool, cudaMemPoolAttrUsedMemCurrent);
  const std::uint64_t reserved = pool_bytes(queue.pool, cudaMemPoolAttrReservedMemCurrent);
  const std::size_t limit = cpu::cache_limit();
  if (reserved > used && reserved - used > limit)
    check(cudaMemPoolTrimTo(queue.pool, used + limit), "cudaMemPoolTrimTo");
}

/// The copies of one table of lengths. Each stream has its own, so none has to wait for another's upload.
struct Copies {
  std::mutex mutex;
  std::vector<Buffer> buffers;
};

Copies& copies_in(std::shared_ptr<void>& slot) {
  static std::mutex mutex;
  const std::lock_guard<std::mutex> lock(mutex);
  if (!slot) slot = std::make_shared<Copies>();
  return *static_cast<Copies*>(slot.get());
}

bool has_closed(const Buffer& buffer) {
  const std::lock_guard<std::mutex> lock(buffer.queue()->mutex);
  return !buffer.queue()->is_open;
}

}  // namespace

Buffer::Buffer(std::size_t bytes) : queue_(Scope::queue()) {
  // An empty tensor has an address too, which tells it from one that was moved from.
  const cudaError_t status =
      cudaMallocFromPoolAsync(&data_, std::max<std::size_t>(bytes, 1), queue_->pool, queue_->target.stream);
  if (status != cudaSuccess) check(status, ("allocating " + std::to_string(bytes) + " bytes on the GPU").c_str());
}

Buffer::Buffer(const void* values, std::size_t bytes) : Buffer(bytes) { upload(data_, values, bytes); }

Buffer::~Buffer() {
  if (data_) without_throwing([&] { on_device(queue_->target.device, [&] { release(data_, *queue_); }); });
}

void synchronize() { wait_for(*Scope::queue()); }

// Nothing may throw between queuing a copy and waiting for it, or it would outlive the host's memory.
void upload(void* to, const void* from, std::size_t bytes) {
  const Queue& queue = *Scope::queue();
  // CUDA stages ordinary memory during the call, but reads pinned memory later.
  const bool is_pinned = attributes_of(from).type != cudaMemoryTypeUnregistered;
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, queue.target.stream), "copying to the GPU");
  if (is_pinned) wait_for(queue);
}

void download(void* to, const void* from, std::size_t bytes) {
  const Queue& queue = *Scope::queue();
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
  const int device = target().device;
  const cudaPointerAttributes attributes = attributes_of(data);
  if (attributes.type == cudaMemoryTypeUnregistered)
    throw Failure{"an operand wraps host memory. Copy that with to<Cuda>(x)"};
  if (attributes.type == cudaMemoryTypeDevice && attributes.device != device) {
    throw Failure{"an operand is on device " + std::to_string(attributes.device) +
                  ", but the operation runs on device " + std::to_string(device) +
                  ". Use a CudaScope, or move it through the Host"};
  }
}

const std::int64_t* resident(const std::vector<std::int64_t>& values, std::shared_ptr<void>& copies) {
  const Queue* queue = Scope::queue().get();
  Copies& all = copies_in(copies);
  const std::lock_guard<std::mutex> lock(all.mutex);
  for (const Buffer& buffer : all.buffers) {
    if (buffer.queue() == queue) return buffer.data<std::int64_t>();
  }
  all.buffers.erase(std::remove_if(all.buffers.begin(), all.buffers.end(), has_closed), all.buffers.end());
  return all.buffers.emplace_back(values.data(), values.size() * sizeof(std::int64_t)).data<std::int64_t>();
}

Buffer detach(const Domain& domain, const Operand& out, Operand& in) {
  if (!cpu::conflicts(domain, out, in)) return {};
  // All the bytes between its first and last elements are copied, so that it keeps its strides and its alignment.
  const auto [begin, end] = cpu::footprint(domain, in);
  const std::uintptr_t skew = begin % buffer_alignment;
  const std::uintptr_t origin = reinterpret_cast<std::uintptr_t>(in.data) - begin;
  Buffer copy(skew + end - begin);
  std::byte* const first = copy.data<std::byte>() + skew;
  check(cudaMemcpyAsync(first, static_cast<std::byte*>(in.data) - origin, end - begin, cudaMemcpyDeviceToDevice,
                        target().stream),
        "copying on the GPU");
  in.data = first + origin;
  return copy;
}

}  // namespace axial::detail::kernels::cuda

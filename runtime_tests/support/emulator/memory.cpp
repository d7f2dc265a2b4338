// Device memory and its pools.
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <vector>

#include "emulator.hpp"

// Null without ASan.
extern "C" [[gnu::weak]] void __asan_poison_memory_region(const volatile void* memory, std::size_t bytes);
extern "C" [[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* memory, std::size_t bytes);

struct CUmemPoolHandle_st {
  std::uint64_t used;
  std::uint64_t reserved;
};

namespace emulator {
namespace {

/// Larger buffers are mapped, and take room only where they are used.
constexpr std::size_t most_on_heap = std::size_t{1} << 28;
constexpr std::size_t device_memory = std::size_t{80} << 30;

struct Allocation {
  std::size_t bytes;
  int device;
};

CUmemPoolHandle_st pools[3] = {};

std::map<const char*, Allocation>& allocations() {
  static auto& all = *new std::map<const char*, Allocation>;
  return all;
}

void guard(const void* memory, std::size_t bytes, bool accessible) {
  const auto mark = accessible ? __asan_unpoison_memory_region : __asan_poison_memory_region;
  if (mark && bytes <= most_on_heap) mark(memory, bytes);
}

/// Memory that is only counted lies in a range of addresses that no process has.
constexpr std::uintptr_t first_unreal = std::uintptr_t{1} << 60;

bool is_unreal(const void* memory) { return reinterpret_cast<std::uintptr_t>(memory) >= first_unreal; }

cudaError_t allocate(void** memory, std::size_t bytes, int device) {
  CUmemPoolHandle_st& pool = pools[device];
  if (bytes > device_memory - pool.used) {
    // As on a GPU, the pool keeps what it got on the way.
    pool.reserved = device_memory;
    return cudaErrorMemoryAllocation;
  }
  if (settings().only_counts) {
    static std::uintptr_t next = first_unreal;
    *memory = reinterpret_cast<void*>(next);  // NOLINT(performance-no-int-to-ptr)
    next += (bytes / 256 + 1) * 256;
    return cudaSuccess;
  }
  if (bytes > most_on_heap) {
    *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (*memory == MAP_FAILED) return cudaErrorMemoryAllocation;  // NOLINT(performance-no-int-to-ptr): in the macro
  } else {
    if (posix_memalign(memory, 256, bytes) != 0) return cudaErrorMemoryAllocation;
    std::memset(*memory, 0xFF, bytes);
  }
  guard(*memory, bytes, false);
  allocations()[static_cast<const char*>(*memory)] = {bytes, device};
  pool.used += bytes;
  pool.reserved = std::max(pool.reserved, pool.used);
  return cudaSuccess;
}

bool free_now(void* memory) {
  const auto found = allocations().find(static_cast<const char*>(memory));
  if (found == allocations().end()) return false;
  const auto [bytes, device] = found->second;
  allocations().erase(found);
  pools[device].used -= bytes;
  if (bytes > most_on_heap) return munmap(memory, bytes) == 0;
  std::free(memory);
  return true;
}

}  // namespace

bool has_asan() { return __asan_poison_memory_region != nullptr; }

std::uint64_t used_bytes() { return pools[0].used; }
std::uint64_t reserved_bytes() { return pools[0].reserved; }

int device_of(const void* pointer, std::size_t bytes) {
  if (is_unreal(pointer)) return 0;
  const auto* first = static_cast<const char*>(pointer);
  auto found = allocations().upper_bound(first);
  if (found == allocations().begin()) return -1;
  --found;
  return first + bytes <= found->first + found->second.bytes ? found->second.device : -1;
}

void set_accessible(bool accessible) {
  for (const auto& [memory, allocation] : allocations()) guard(memory, allocation.bytes, accessible);
}

}  // namespace emulator

using namespace emulator;

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  if (Call().must_fail()) return cudaErrorUnknown;
  if (!device_at(properties->location.id).has_pools) return cudaErrorNotSupported;
  *pool = &pools[properties->location.id];
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr /*attribute*/, void* /*value*/) {
  return Call().must_fail() ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  const Call call;
  if (call.must_fail()) return cudaErrorUnknown;
  *static_cast<std::uint64_t*>(value) = attribute == cudaMemPoolAttrUsedMemCurrent ? pool->used : pool->reserved;
  return cudaSuccess;
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, std::size_t bytes) {
  const Call call;
  if (call.must_fail()) return cudaErrorUnknown;
  pool->reserved = std::clamp<std::uint64_t>(bytes, pool->used, pool->reserved);
  return cudaSuccess;
}

cudaError_t cudaMallocFromPoolAsync(void** memory, std::size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  const Call call;
  if (call.must_fail()) return cudaErrorMemoryAllocation;
  // CUDA would make a node of it, whose memory does not outlast a replay.
  if (spoils_capture() || is_capturing(stream)) return cudaErrorStreamCaptureUnsupported;
  if (const cudaError_t status = enqueue(stream, [] { return true; })) return status;
  return allocate(memory, bytes, static_cast<int>(pool - pools));
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
  const Call call;
  if (call.must_fail()) return cudaErrorUnknown;
  if (!device_at(current_device()).has_pools) return cudaErrorNotSupported;
  if (spoils_capture() || is_capturing(stream)) return cudaErrorStreamCaptureUnsupported;
  if (is_unreal(memory)) return cudaSuccess;
  if (settings().only_counts) return free_now(memory) ? cudaSuccess : cudaErrorInvalidValue;
  return enqueue(stream, [memory] { return free_now(memory); });
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  const Call call;
  if (call.must_fail()) return cudaErrorMemoryAllocation;
  return spoils_capture() ? cudaErrorStreamCaptureUnsupported : allocate(memory, bytes, current_device());
}

// It need not wait for the work that uses the memory, so here it does not.
cudaError_t cudaFree(void* memory) {
  const Call call;
  if (call.must_fail()) return cudaErrorUnknown;
  if (spoils_capture()) return cudaErrorStreamCaptureUnsupported;
  return free_now(memory) ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  const Call call;
  if (call.must_fail()) return cudaErrorUnknown;
  if (device_of(to, bytes) != (kind == cudaMemcpyDeviceToHost ? -1 : current_device()) ||
      device_of(from, bytes) != (kind == cudaMemcpyHostToDevice ? -1 : current_device())) {
    return cudaErrorInvalidValue;
  }
  const auto copy = [=] { return std::memmove(to, from, bytes) == to; };
  if (kind == cudaMemcpyDeviceToDevice) return enqueue(stream, copy, &Record::copies);
  // The host's memory is pageable, so CUDA may wait here, and a graph would keep only its address.
  if (spoils_capture() || is_capturing(stream)) return cudaErrorStreamCaptureUnsupported;
  if (kind == cudaMemcpyDeviceToHost) {
    if (settings().only_counts) std::memset(to, 0, bytes);
    return enqueue(stream, copy);
  }
  const auto* first = static_cast<const char*>(from);
  return enqueue(
      stream,
      [to, staged = std::vector<char>(first, first + bytes)] {
        return std::memcpy(to, staged.data(), staged.size()) == to;
      },
      &Record::uploads);
}

cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t stream) {
  const Call call;
  if (call.must_fail()) return cudaErrorUnknown;
  if (device_of(memory, bytes) != current_device()) return cudaErrorInvalidValue;
  return enqueue(
      stream, [=] { return std::memset(memory, value, bytes) == memory; }, &Record::copies);
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  const Call call;
  if (call.must_fail()) return cudaErrorUnknown;
  const int device = device_of(pointer);
  *attributes = {device < 0 ? cudaMemoryTypeUnregistered : cudaMemoryTypeDevice, device};
  return cudaSuccess;
}

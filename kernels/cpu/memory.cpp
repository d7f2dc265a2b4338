// Aligned memory, and a cache of large blocks: fresh pages cost more to fault in than most kernels take to fill them.
#include <sys/mman.h>

#include <axial/kernels/cpu.hpp>
#include <cstdint>
#include <mutex>
#include <new>
#include <vector>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#endif

namespace axial::detail::kernels::cpu {
namespace {

// Below this, malloc's own free lists are faster, and need no lock.
constexpr std::size_t smallest_cached = std::size_t{16} << 10;
constexpr std::size_t huge_page = std::size_t{2} << 20;

/// Rounds up to one of four sizes per doubling, so that similar shapes share blocks.
std::size_t capacity_for(std::size_t bytes) {
  if (bytes < smallest_cached) return bytes;
  const std::size_t step = std::size_t{1} << (61 - __builtin_clzll(bytes));
  return (bytes + step - 1) / step * step;
}

// Aligning by hand is several times faster than the aligned operator new. The byte before the block holds the shift.
void* obtain(std::size_t capacity) {
  auto* raw = static_cast<unsigned char*>(::operator new(capacity + alignment));
  const std::size_t shift = alignment - reinterpret_cast<std::uintptr_t>(raw) % alignment;
  unsigned char* block = raw + shift;
  block[-1] = static_cast<unsigned char>(shift);
#ifdef MADV_HUGEPAGE
  if (capacity >= 2 * huge_page) {
    const std::size_t skip = -reinterpret_cast<std::uintptr_t>(block) % huge_page;
    madvise(block + skip, (capacity - skip) / huge_page * huge_page, MADV_HUGEPAGE);
  }
#endif
  ASAN_POISON_MEMORY_REGION(block, capacity + alignment - shift);
  return block;
}

void give_back(void* memory) {
  auto* block = static_cast<unsigned char*>(memory);
  ::operator delete(block - block[-1]);
}

class Cache {
 public:
  /// A cached block, or null. The latest comes first, as it may still be in the processor's caches.
  void* take(std::size_t capacity) {
    const std::lock_guard<std::mutex> lock(mutex_);
    for (auto entry = entries_.end(); entry != entries_.begin();) {
      if ((--entry)->capacity != capacity) continue;
      void* block = entry->block;
      entries_.erase(entry);
      bytes_ -= capacity;
      return block;
    }
    return nullptr;
  }

  bool keep(void* block, std::size_t capacity) noexcept {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (capacity > limit_) return false;
    try {
      entries_.push_back({block, capacity});
    } catch (const std::bad_alloc&) {
      return false;
    }
    bytes_ += capacity;
    shrink_to(limit_);
    return true;
  }

  std::size_t limit() {
    const std::lock_guard lock(mutex_);
    return limit_;
  }

  void set_limit(std::size_t limit) {
    const std::lock_guard<std::mutex> lock(mutex_);
    limit_ = limit;
    shrink_to(limit);
  }

  void clear() {
    const std::lock_guard<std::mutex> lock(mutex_);
    shrink_to(0);
  }

  std::size_t bytes() {
    const std::lock_guard<std::mutex> lock(mutex_);
    return bytes_;
  }

 private:
  struct Entry {
    void* block;
    std::size_t capacity;
  };

  void shrink_to(std::size_t limit) {
    auto oldest = entries_.begin();
    for (; bytes_ > limit; ++oldest) {
      give_back(oldest->block);
      bytes_ -= oldest->capacity;
    }
    entries_.erase(entries_.begin(), oldest);
  }

  std::mutex mutex_;
  std::vector<Entry> entries_;
  std::size_t bytes_ = 0;
  std::size_t limit_ = std::size_t{256} << 20;
};

// Never destroyed, so that static tensors may outlive any other object.
Cache& cache() {
  static auto* const instance = new Cache;
  return *instance;
}

void* obtain_large(std::size_t capacity) {
  if (void* block = cache().take(capacity)) return block;
  try {
    return obtain(capacity);
  } catch (const std::bad_alloc&) {
    cache().clear();
    return obtain(capacity);
  }
}

}  // namespace

void* allocate(std::size_t bytes) {
  if (bytes > SIZE_MAX / 4) throw std::bad_alloc();
  void* block = bytes < smallest_cached ? obtain(bytes) : obtain_large(capacity_for(bytes));
  ASAN_UNPOISON_MEMORY_REGION(block, bytes);
  return block;
}

void release(void* memory, std::size_t bytes) noexcept {
  ASAN_POISON_MEMORY_REGION(memory, bytes);
  if (bytes < smallest_cached || !cache().keep(memory, capacity_for(bytes))) give_back(memory);
}

void set_cache_limit(std::size_t bytes) { cache().set_limit(bytes); }

std::size_t cache_limit() { return cache().limit(); }

std::size_t cached_bytes() { return cache().bytes(); }

}  // namespace axial::detail::kernels::cpu

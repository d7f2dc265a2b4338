// Aligned memory, and a cache of blocks: fresh pages cost more to fault in than most kernels take to fill them.
#include <sys/mman.h>

#include <atomic>
#include <axial/backend/host/kernels.hpp>
#include <axial/backend/host/replacing_blocks.hpp>
#include <cstdint>
#include <mutex>
#include <new>
#include <vector>

#include "common/cache_limit.hpp"
#include "poison.hpp"

namespace axial::detail::kernels::cpu {
namespace {

// Below this, each thread keeps blocks of its own, which needs no lock.
constexpr std::size_t smallest_cached = std::size_t{16} << 10;
constexpr std::size_t huge_page = std::size_t{2} << 20;

std::atomic<std::size_t> obtained{0};
std::atomic<bool> keeps_small_blocks{true};

/// Rounds up to one of four sizes per doubling, so that similar shapes share blocks.
std::size_t capacity_for(std::size_t bytes) {
  const std::size_t step = std::size_t{1} << (61 - __builtin_clzll(bytes));
  return (bytes + step - 1) / step * step;
}

// Aligning by hand is several times faster than the aligned operator new. The byte before the block holds the shift.
void* obtain(std::size_t capacity, [[maybe_unused]] std::size_t bytes) {
  obtained.fetch_add(1, std::memory_order_relaxed);
  auto* raw = static_cast<unsigned char*>(::operator new(capacity + alignment));
  const std::size_t shift = alignment - reinterpret_cast<std::uintptr_t>(raw) % alignment;
  unsigned char* block = raw + shift;
  block[-1] = static_cast<unsigned char>(shift);
#ifdef MADV_HUGEPAGE
  // A huge page is resident as a whole, so none may reach past the bytes that were asked for.
  if (capacity >= 2 * huge_page) {
    const std::size_t skip = -reinterpret_cast<std::uintptr_t>(block) % huge_page;
    madvise(block + skip, (bytes - skip) / huge_page * huge_page, MADV_HUGEPAGE);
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
    if (capacity > cache_limit()) return false;
    try {
      entries_.push_back({block, capacity, kept_++});
    } catch (const std::bad_alloc&) {
      return false;
    }
    bytes_ += capacity;
    shrink_to(cache_limit());
    return true;
  }

  /// How many blocks it has been given so far.
  std::uint64_t kept() {
    const std::lock_guard<std::mutex> lock(mutex_);
    return kept_;
  }

  /// Gives back at least `bytes`, as far as it still has that many among the `first` blocks that it was given.
  void make_room(std::size_t bytes, std::uint64_t first) {
    const std::lock_guard<std::mutex> lock(mutex_);
    shrink_to(bytes_ > bytes ? bytes_ - bytes : 0, first);
  }

  void set_limit(std::size_t limit) {
    const std::lock_guard<std::mutex> lock(mutex_);
    cache_limit() = limit;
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
    std::uint64_t number;
  };

  void shrink_to(std::size_t limit, std::uint64_t first = UINT64_MAX) {
    auto oldest = entries_.begin();
    for (; bytes_ > limit && oldest->number < first; ++oldest) {
      give_back(oldest->block);
      bytes_ -= oldest->capacity;
    }
    entries_.erase(entries_.begin(), oldest);
  }

  std::mutex mutex_;
  std::vector<Entry> entries_;
  std::size_t bytes_ = 0;
  std::uint64_t kept_ = 0;
};

// Never destroyed, so that static tensors may outlive any other object.
Cache& cache() {
  static auto* const instance = new Cache;
  return *instance;
}

/// One thread's small blocks, in sizes that double. It has no destructor, so tensors may be freed at any time.
struct SmallBlocks {
  static constexpr int size_count = 8;
  static constexpr int most_of_a_size = 32;
  static constexpr std::size_t most_bytes = 2 * smallest_cached * most_of_a_size;

  static int size_for(std::size_t bytes) { return 57 - __builtin_clzll((bytes - (bytes > 0 ? 1 : 0)) | 127); }
  static std::size_t capacity_of(int size) { return std::size_t{128} << size; }

  void clear() {
    for (int size = 0; size < size_count; ++size) {
      while (counts[size] > 0) give_back(blocks[size][--counts[size]]);
    }
  }

  enum State : std::uint8_t { unused, open, closed } state;
  int counts[size_count];
  void* blocks[size_count][most_of_a_size];
};

thread_local SmallBlocks small_blocks;

struct SmallBlocksCloser {
  SmallBlocksCloser() { small_blocks.state = SmallBlocks::open; }
  SmallBlocksCloser(const SmallBlocksCloser&) = delete;
  SmallBlocksCloser& operator=(const SmallBlocksCloser&) = delete;
  ~SmallBlocksCloser() {
    small_blocks.clear();
    small_blocks.state = SmallBlocks::closed;
  }
};

void* obtain_small(std::size_t bytes) {
  SmallBlocks& own = small_blocks;
  const int size = SmallBlocks::size_for(bytes);
  if (own.counts[size] > 0) return own.blocks[size][--own.counts[size]];
  // Only a thread that allocates keeps blocks. It may do so here, while it may not fail as it frees one.
  if (own.state == SmallBlocks::unused) static thread_local const SmallBlocksCloser closer;
  return obtain(SmallBlocks::capacity_of(size), bytes);
}

bool keep_small(void* block, std::size_t bytes) noexcept {
  SmallBlocks& own = small_blocks;
  const int size = SmallBlocks::size_for(bytes);
  if (own.state != SmallBlocks::open || own.counts[size] == SmallBlocks::most_of_a_size ||
      !keeps_small_blocks.load(std::memory_order_relaxed))
    return false;
  own.blocks[size][own.counts[size]++] = block;
  return true;
}

/// How many of the first blocks that the cache was given this thread may replace.
thread_local std::uint64_t replaceable_blocks = 0;

void* obtain_large(std::size_t bytes) {
  const std::size_t capacity = capacity_for(bytes);
  if (void* block = cache().take(capacity)) return block;
  if (replaceable_blocks > 0) cache().make_room(capacity, replaceable_blocks);
  try {
    return obtain(capacity, bytes);
  } catch (const std::bad_alloc&) {
    cache().clear();
    return obtain(capacity, bytes);
  }
}

}  // namespace

void* allocate(std::size_t bytes) {
  if (bytes > SIZE_MAX / 4) throw std::bad_alloc();
  void* block = bytes < smallest_cached ? obtain_small(bytes) : obtain_large(bytes);
  ASAN_UNPOISON_MEMORY_REGION(block, bytes);
  return block;
}

void release(void* memory, std::size_t bytes) noexcept {
  ASAN_POISON_MEMORY_REGION(memory, bytes);
  if (!(bytes < smallest_cached ? keep_small(memory, bytes) : cache().keep(memory, capacity_for(bytes))))
    give_back(memory);
}

void set_cache_limit(std::size_t bytes) {
  cache().set_limit(bytes);
  keeps_small_blocks = bytes >= SmallBlocks::most_bytes;
  if (!keeps_small_blocks) small_blocks.clear();
}

void start_replacing_blocks() { replaceable_blocks = cache().kept(); }

void stop_replacing_blocks() { replaceable_blocks = 0; }

std::size_t blocks_obtained() { return obtained; }

std::size_t cached_bytes() { return cache().bytes(); }

}  // namespace axial::detail::kernels::cpu

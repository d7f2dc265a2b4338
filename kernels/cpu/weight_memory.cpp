#include "weight_memory.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <mutex>

#include "poison.hpp"

namespace axial::detail::kernels::cpu {
namespace {

/// A block that is shared by weights. Its pages are resident only once one of them has been there.
class SharedBlock {
 public:
  static constexpr std::int64_t size = 32 << 20;

  static bool suits(std::size_t bytes) { return bytes >= 32 << 10 && bytes < size / 8; }

  SharedBlock() { ASAN_POISON_MEMORY_REGION(memory_.data(), size); }

  /// The first gap that is large enough, or null.
  void* take(std::size_t bytes) {
    // The spare line shows a sanitizer where the weight ends.
    const std::int64_t room = round_up(static_cast<std::int64_t>(bytes + alignment), alignment);
    std::byte* first = memory_.data();
    for (const auto& [begin, end] : taken_) {
      if (begin - first >= room) break;
      first = end;
    }
    if (memory_.data() + size - first < room) return nullptr;
    taken_.emplace(first, first + room);
    ASAN_UNPOISON_MEMORY_REGION(first, bytes);
    return first;
  }

  /// Returns false if `memory` is not from here.
  bool take_back(void* memory) { return taken_.erase(static_cast<std::byte*>(memory)) > 0; }

  bool is_unused() const { return taken_.empty(); }

 private:
  Scratch<std::byte> memory_{size};
  /// From the start of each weight to its end.
  std::map<std::byte*, std::byte*> taken_;
};

struct SharedBlocks {
  std::mutex mutex;
  std::list<SharedBlock> blocks;
};

// Never destroyed, so that static layers may outlive any other object.
SharedBlocks& shared_blocks() {
  static auto* const instance = new SharedBlocks;
  return *instance;
}

}  // namespace

void* allocate_weight(std::size_t bytes) {
  if (!SharedBlock::suits(bytes)) return allocate(bytes);
  SharedBlocks& shared = shared_blocks();
  const std::lock_guard<std::mutex> lock(shared.mutex);
  for (SharedBlock& block : shared.blocks) {
    if (void* memory = block.take(bytes)) return memory;
  }
  // It joins the others only once nothing can fail.
  std::list<SharedBlock> fresh(1);
  void* const memory = fresh.front().take(bytes);
  shared.blocks.splice(shared.blocks.end(), fresh);
  return memory;
}

void release_weight(void* memory, std::size_t bytes) noexcept {
  if (!SharedBlock::suits(bytes)) return release(memory, bytes);
  ASAN_POISON_MEMORY_REGION(memory, bytes);
  SharedBlocks& shared = shared_blocks();
  const std::lock_guard<std::mutex> lock(shared.mutex);
  const auto owner = std::find_if(shared.blocks.begin(), shared.blocks.end(),
                                  [&](SharedBlock& block) { return block.take_back(memory); });
  if (owner->is_unused()) shared.blocks.erase(owner);
}

}  // namespace axial::detail::kernels::cpu

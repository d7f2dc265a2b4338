// Shared ownership of a buffer, in any space.
#pragma once

#include <atomic>
#include <utility>

namespace axial::detail {

/// The head of what a space allocates.
struct Block {
  explicit Block(void (*destroy_block)(Block*) noexcept) : destroy(destroy_block) {}

  std::atomic<long> owners{1};
  void (*destroy)(Block*) noexcept;
};

/// Like `std::shared_ptr`, but the count lives in the block, so a small tensor costs one allocation.
class Storage {
 public:
  Storage() = default;
  explicit Storage(Block* block) : block_(block) {}
  Storage(const Storage& other) noexcept : block_(other.block_) {
    if (block_) block_->owners.fetch_add(1, std::memory_order_relaxed);
  }
  Storage(Storage&& other) noexcept : block_(std::exchange(other.block_, nullptr)) {}
  Storage& operator=(Storage other) noexcept {
    std::swap(block_, other.block_);
    return *this;
  }
  ~Storage() {
    if (block_) let_go(block_);
  }

  Block* block() const { return block_; }

  bool is_sole_owner() const { return block_ && block_->owners.load(std::memory_order_acquire) == 1; }

 private:
  static void let_go(Block* block) noexcept;

  Block* block_ = nullptr;
};

struct Allocation {
  Storage storage;
  void* data;
};

}  // namespace axial::detail

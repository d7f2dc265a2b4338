// A hash table that numbers keys in the order in which it first sees them.
#pragma once

#include <algorithm>
#include <cstring>

#include "memory.hpp"

namespace axial::detail::kernels::cpu {

class KeyTable {
 public:
  /// Forgets all keys. At most `count` will be added.
  void reset(std::int64_t count) {
    most_ = count;
    size_ = 0;
    make_slots(4 * std::min<std::int64_t>(count, 2048));
  }

  std::int64_t size() const { return size_; }

  /// The number of `key`, or -1.
  std::int64_t find(std::int64_t key) const { return slot_for(key, any)->number; }

  /// The number of `key`, which is the next one if it is new. Entries with equal keys are the same if
  /// `is_same(number)`.
  template <class IsSame>
  std::int64_t add(std::int64_t key, const IsSame& is_same) {
    Slot* const slot = slot_for(key, is_same);
    if (slot->number >= 0) return slot->number;
    const std::int64_t number = size_++;
    *slot = {key, number};
    if (size_ > room_) grow();
    return number;
  }
  std::int64_t add(std::int64_t key) { return add(key, any); }

  /// Whether the table has outgrown the second cache, so that `prefetch` pays.
  bool is_large() const { return mask_ >= 1 << 15; }
  void prefetch(std::int64_t key) const { __builtin_prefetch(&slots_[home_of(key)]); }

  /// Spreads all bits of `key` into the top ones.
  static std::uint64_t hash(std::uint64_t key) { return (key ^ (key >> 32)) * 0x9E3779B97F4A7C15U; }

 private:
  struct Slot {
    std::int64_t key;
    /// -1 if it is empty.
    std::int64_t number;
  };

  static constexpr auto any = [](std::int64_t /*number*/) { return true; };

  std::int64_t home_of(std::int64_t key) const {
    return static_cast<std::int64_t>(hash(static_cast<std::uint64_t>(key)) >> shift_);
  }

  template <class IsSame>
  Slot* slot_for(std::int64_t key, const IsSame& is_same) const {
    std::int64_t at = home_of(key);
    for (;; at = (at + 1) & mask_) {
      const Slot slot = slots_[at];
      // One branch serves a key that is found and one that is not, as those may come in any order.
      if (std::min(static_cast<std::uint64_t>(slot.key ^ key), ~static_cast<std::uint64_t>(slot.number)) != 0) continue;
      if (slot.number < 0 || is_same(slot.number)) return &slots_[at];
    }
  }

  void make_slots(std::int64_t least) {
    shift_ = __builtin_clzll(static_cast<std::uint64_t>(std::max<std::int64_t>(least, 2) - 1));
    mask_ = (std::int64_t{1} << (64 - shift_)) - 1;
    // A collision costs a mispredicted branch, so a table that fits the caches stays emptier.
    room_ = (mask_ + 1) / (is_large() ? 2 : 4);
    std::memset(slots_.reserve(mask_ + 1), -1, static_cast<std::size_t>(mask_ + 1) * sizeof(Slot));
  }

  [[gnu::noinline]] void grow() {
    const Scratch<Slot> old = std::exchange(slots_, {});
    const std::int64_t count = mask_ + 1;
    make_slots(std::max(2 * count, std::min(4 * count, 2 * most_)));
    // The slots are in the order of their hashes, so this walks both tables from front to back.
    for (std::int64_t i = 0; i < count; ++i) {
      if (old[i].number >= 0) *slot_for(old[i].key, [](std::int64_t /*number*/) { return false; }) = old[i];
    }
  }

  Scratch<Slot> slots_;
  std::int64_t mask_ = 0;
  int shift_ = 0;
  std::int64_t size_ = 0;
  std::int64_t room_ = 0;
  std::int64_t most_ = 0;
};

}  // namespace axial::detail::kernels::cpu

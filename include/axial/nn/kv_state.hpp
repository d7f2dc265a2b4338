// A cache's ledger, and how it keeps up with the lengths on a device.
#pragma once

#include <axial/nn/kv_ledger.hpp>

namespace axial::detail {

struct CacheState {
  Ledger ledger;
  /// Whether the cache's lengths on the device are those of the ledger, which is then in order.
  bool device_has_lengths = false;
  /// How often the rows or the capacity have changed. A captured function has both built in.
  std::int64_t rearrangements = 0;
};

/// A `CacheState` as a value, whose address stays when it is moved, so that captured functions can refer to it.
class HeldCacheState {
 public:
  /// Writes `count` lengths to the device.
  using Upload = void (*)(std::int64_t* to, const std::int64_t* from, std::int64_t count);

  HeldCacheState() : state_(std::make_shared<CacheState>()) {}
  HeldCacheState(const HeldCacheState& other);
  HeldCacheState(HeldCacheState&&) = default;
  HeldCacheState& operator=(HeldCacheState other) noexcept {
    state_.swap(other.state_);
    return *this;
  }
  ~HeldCacheState() = default;

  /// Null if it was moved from.
  const Ledger* ledger_if_any() const { return state_ ? &state_->ledger : nullptr; }
  /// Throws if it was moved from.
  CacheState* operator->() const;

  /// During a capture, makes each replay repeat what the function does to the ledger, and start from the true lengths
  /// at `on_device`. Otherwise it does nothing.
  void join_capture(const char* operation, const std::int64_t* on_device, Upload upload) const;

 private:
  std::shared_ptr<CacheState> state_;
};

}  // namespace axial::detail

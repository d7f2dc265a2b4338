#include <algorithm>
#include <axial/backend/replay.hpp>
#include <axial/nn/kv_state.hpp>
#include <axial/tensor/kernel_operands.hpp>

namespace axial::detail {
namespace {

void check_in_order(const char* operation, const Ledger& ledger) {
  if (!ledger.is_in_order())
    fail<CudaError>(operation, {"a captured function needs a cache with one hypothesis, but this one has had several"});
}

class CacheReplay : public Replayed {
 public:
  CacheReplay(std::shared_ptr<CacheState> state, std::int64_t* on_device, HeldCacheState::Upload upload)
      : Replayed(state.get()),
        state_(std::move(state)),
        on_device_(on_device),
        upload_(upload),
        before_(state_->ledger.lengths()),
        added_(before_.size()),
        rearrangements_(state_->rearrangements),
        device_had_lengths_(std::exchange(state_->device_has_lengths, true)) {}

  void rewind() override {
    const std::vector<std::int64_t>& after = state_->ledger.lengths();
    std::transform(after.begin(), after.end(), before_.begin(), added_.begin(), std::minus<>());
    state_->ledger.truncate(before_);
    state_->device_has_lengths = device_had_lengths_;
  }

  void prepare() const override {
    if (state_->rearrangements != rearrangements_)
      fail<CudaError>("KvCache",
                      {"its rows or its capacity have changed since the capture. Capture the function again"});
    check_in_order("KvCache", state_->ledger);
    state_->ledger.check_growth(added_, 0, {});
    if (state_->device_has_lengths) return;
    upload_(on_device_, state_->ledger.lengths().data(), static_cast<std::int64_t>(added_.size()));
    state_->device_has_lengths = true;
  }

  void advance() const override { state_->ledger.extend(added_, 0, {}); }

 private:
  std::shared_ptr<CacheState> state_;
  std::int64_t* on_device_;
  HeldCacheState::Upload upload_;
  std::vector<std::int64_t> before_;
  std::vector<std::int64_t> added_;
  std::int64_t rearrangements_;
  bool device_had_lengths_;
};

}  // namespace

HeldCacheState::HeldCacheState(const HeldCacheState& other)
    : state_(other.state_ ? std::make_shared<CacheState>(*other.state_) : nullptr) {}

CacheState* HeldCacheState::operator->() const {
  if (!state_) fail_on_moved_from("KvCache");
  return state_.get();
}

void HeldCacheState::join_capture(const char* operation, const std::int64_t* on_device, Upload upload) const {
  Replays* const replays = captured_replays();
  const auto is_ours = [&](const std::unique_ptr<Replayed>& replayed) { return replayed->object() == state_.get(); };
  if (!replays || std::any_of(replays->begin(), replays->end(), is_ours)) return;
  check_in_order(operation, (*this)->ledger);
  replays->push_back(std::make_unique<CacheReplay>(state_, const_cast<std::int64_t*>(on_device), upload));
}

}  // namespace axial::detail

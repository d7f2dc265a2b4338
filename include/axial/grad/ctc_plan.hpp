// The sequences of a call of `ctc_loss`, as its kernels take them.
#pragma once

#include <axial/backend/ctc_calls.hpp>
#include <axial/backend/host/picks.hpp>
#include <axial/backend/recorder.hpp>
#include <optional>

namespace axial::detail {

/// What a call of `ctc_loss` says beside its tensors.
struct CtcSettings {
  /// The places of these two axes in the logits.
  int frames;
  int classes;
  /// Without one, it is each sequence's last class.
  std::optional<std::int64_t> blank;
  bool zeroes_infinity;
};

/// The sequences of dense log-probabilities, each with its labels.
class CtcPlan {
 public:
  /// `labels` has a sequence for each point of the other axes of `dims`. Throws `IndexError` for a bad label or blank,
  /// unless the labels have no data.
  CtcPlan(const Dims& dims, kernels::Type type, const CtcSettings& settings, const Sequences& labels);

  std::int64_t share_count() const { return share_count_; }

  /// It refers to this plan.
  kernels::CtcLattices lattices(void* shares) const;

  /// For a recording, with so many operations for each state.
  trace::Work work(double flops_each) const;

 private:
  kernels::Type type_;
  std::vector<kernels::CtcSequence> sequences_;
  std::vector<std::int64_t> labels_;
  std::int64_t frame_stride_ = 0;
  std::int64_t class_stride_ = 0;
  std::int64_t share_count_ = 0;
};

}  // namespace axial::detail

// The calls of `ctc_loss`. The *lattice* of a sequence has, for each frame, a state for each label and one for the
// blank before it, and one for the blank at the end. A blank and the label after it are a *pair*.
#pragma once

#include <axial/backend/domain.hpp>

namespace axial::detail::kernels {

struct CtcSequence {
  /// Its place among the losses, and among their adjoints.
  std::int64_t number;
  /// The offset of class 0 of its first frame.
  std::int64_t first;
  std::int64_t frames;
  std::int64_t first_label;
  std::int64_t label_count;
  std::int64_t blank;
  std::int64_t first_share;

  /// With more labels than frames, no lattice is needed to tell that there is no alignment.
  AXIAL_HOST_DEVICE bool has_lattice() const { return label_count <= frames; }
  AXIAL_HOST_DEVICE std::int64_t pair_count() const { return label_count + 1; }
  /// Two for the end, and then one for each state.
  AXIAL_HOST_DEVICE std::int64_t share_count() const { return 2 + (has_lattice() ? 2 * frames * pair_count() : 0); }
};

/// All floats of a call are of its `type`, which is `float` or `double`.
struct CtcLattices {
  Type type;
  /// These two lists are in host memory. No label is out of range, or its sequence's blank.
  const CtcSequence* sequences;
  std::int64_t sequence_count;
  const std::int64_t* labels;
  std::int64_t label_count;
  std::int64_t frame_stride;
  std::int64_t class_stride;
  /// For each state, how its probability divides between the two ways into it.
  void* shares;
  std::int64_t share_count;
};

/// Writes minus the logarithm of the summed probability of each sequence's alignments, and the `shares` unless they are
/// null.
struct CtcLosses : CtcLattices {
  const void* log_probabilities;
  void* losses;
  bool zeroes_infinity;
};

/// Reads the `shares`, and adds to the adjoint of the log-probabilities. A sequence without an alignment adds nothing.
struct CtcAdjoint : CtcLattices {
  const void* loss_adjoints;
  void* adjoint;
};

}  // namespace axial::detail::kernels

// Checks that only a kernel can make, as of ids and divisors.
#pragma once

#include <axial/backend/cuda/runtime.hpp>

namespace axial::detail::kernels::cuda {

/// What a check is about. Kernels only pass these on: they point into the host's memory.
struct Subject {
  const char* operation;
  /// The name of the axis that an id is outside of; null for a division by zero.
  const char* (*axis)();
  /// Whether it is about rows of logits along that axis instead. Then a finding's `id` is the row, and its `limit` the
  /// `RowFlaw`.
  bool is_about_rows = false;
};

/// The first fault that a kernel met.
struct Finding {
  int found;
  Subject subject;
  std::int64_t id;
  std::int64_t limit;
};

/// What a wait throws for the `finding` of a deferred check.
struct DeferredFailure {
  Finding finding;
};

/// What a kernel needs to report a fault.
struct Reporter {
  /// Null if there is nothing to check.
  Finding* finding;
  Subject subject;
};

/// The check of one call. It is deferred if the thread prefers that, or is capturing.
class Check {
 public:
  explicit Check(Subject subject);

  const Reporter& reporter() const { return reporter_; }

  /// Waits for the stream. A deferred check does not, and has found nothing so far.
  Finding outcome() const;

 private:
  Buffer own_;
  Reporter reporter_;
};

/// Has the thread's next wait look at the `Finding` in `buffer`.
void look_at_next_wait(const std::shared_ptr<Buffer>& buffer);

/// Waits for the thread's `queue`, and throws what deferred checks on its device have found.
void wait_and_report(const Queue& queue);

}  // namespace axial::detail::kernels::cuda

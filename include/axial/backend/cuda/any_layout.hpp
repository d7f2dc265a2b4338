// The kernels that take any layout, for a backward pass, which has no types. All lengths are on the device, no domain
// is empty, and nothing waits for the stream. Unless said, all elements of a call are `float`, or all are `double`.
#pragma once

#include <axial/backend/adjoint_calls.hpp>

namespace axial::detail::kernels::cuda::any_layout {

/// For any type.
void fill(const Domain& domain, const Operand& out, double value);

/// For any one type, or for a `float` and a 16-bit float, which do not overlap.
void run(const Copy& call);

/// For any type, but only floats are added. There are no `limits`. A bad id gathers 0, and scatters nothing.
void run(const Gather& call);
void run(const Scatter& call);

struct Fold {
  /// A sum, a mean or a product.
  Reduction kind;
  const Domain& domain;
  Axes gone;
  /// Its padding is written too.
  const Operand& out;
  const Operand& in;
  /// If not null, it multiplies `in`.
  const Operand* factor = nullptr;
  /// Whether the result is added to `out`.
  bool adds = false;
};

/// The shapes alone decide the order of the sums.
void run(const Fold& call);

void run(const Scan& call);

/// The starts of packed sequences follow their lengths.
void run(const AttentionAdjoint& call);

/// Returns false, and does nothing, unless the elements of a line are adjacent and share their lengths, and the
/// adjoints of the gain and the bias are one line each.
bool run(const NormalizeAdjoint& call);

}  // namespace axial::detail::kernels::cuda::any_layout

// The calls that only backward passes make. The *adjoint* of an array is the gradient of the final result by it.
#pragma once

#include <axial/backend/calls.hpp>

namespace axial::detail::kernels {

/// The adjoints of the operands of an attention, from that of its result. All floats are `float`, or all are `double`.
/// `out` holds the result, and is only read. An adjoint without data is not wanted.
///
/// Those of the queries, keys and values are written at every valid position. Each has all the batch axes, which are
/// those in no other role, even if its operand lacks some. That of the bias is added to, and has only the bias's axes.
struct AttentionAdjoint : Attention {
  Operand out_adjoint;
  Operand query_adjoint;
  Operand key_adjoint;
  Operand value_adjoint;
  Operand bias_adjoint;
};

/// The same for a `Normalize`. The softmaxes read `out`, and the others `in` and `gain`. The adjoint of `in` is
/// written, or added to if `adds`. Those of the gain and the bias are added to.
struct NormalizeAdjoint : Normalize {
  Operand out_adjoint;
  Operand in_adjoint;
  bool adds;
  Operand gain_adjoint;
  Operand bias_adjoint;
};

}  // namespace axial::detail::kernels

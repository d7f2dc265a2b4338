// The entry points of the CPU kernels that only backward passes call.
#pragma once

#include <axial/backend/adjoint_calls.hpp>

namespace axial::detail::kernels::cpu {

/// It computes the weights again, and so does not read `out`.
void run(const AttentionAdjoint& call);

/// Returns false, and does nothing, unless the lines are adjacent floats, and a gain or a bias lies along them alone.
bool run(const NormalizeAdjoint& call);

}  // namespace axial::detail::kernels::cpu

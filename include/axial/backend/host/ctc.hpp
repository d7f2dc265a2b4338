// The host's kernels of `ctc_loss`.
#pragma once

#include <axial/backend/ctc_calls.hpp>

namespace axial::detail::kernels::cpu {

void run(const CtcLosses& call);
void run(const CtcAdjoint& call);

}  // namespace axial::detail::kernels::cpu

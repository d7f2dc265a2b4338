// The calls whose kernels do not depend on a layout, and so are compiled in kernels/cuda/.
#pragma once

#include <axial/backend/ctc_calls.hpp>
#include <axial/backend/cuda/checks.hpp>

namespace axial::detail::kernels::cuda {

void run(const CellStep& call);
/// `lengths` are on the device, with their starts.
void run(const ListPacked& call, const std::int64_t* lengths);
void run(const Draw& call);
void run(const DrawMask& call);
void run(const CtcLosses& call);
void run(const CtcAdjoint& call);
bool run(const Convolve& call);
/// The lengths of these two are on the host.
BadId run(const GroupedProduct& call, Subject subject);
BadRow run(const DrawTokens& call, Subject subject);

}  // namespace axial::detail::kernels::cuda

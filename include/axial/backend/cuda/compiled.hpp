// The fused calls whose kernels do not depend on a layout, and so are compiled in kernels/cuda/.
#pragma once

#include <axial/backend/calls.hpp>

namespace axial::detail::kernels::cuda {

void run(const CellStep& call);
/// `lengths` are on the device, with their starts.
void run(const ListPacked& call, const std::int64_t* lengths);
void run(const Draw& call);
void run(const DrawMask& call);
bool run(const Convolve& call);

}  // namespace axial::detail::kernels::cuda

// The two ways of `grouped_dot`.
#pragma once

#include <axial/backend/cuda/checks.hpp>

#include "common/routes.hpp"

namespace axial::detail::kernels::cuda {

/// One launch, which reads the ids on the device, and a matrix for each row. A row with a bad id gets zeros.
void multiply_rows(const GroupedProduct& call, const Routes& routes, const Reporter& reporter);

/// Gives the groups to cuBLAS. No size may be 0.
void multiply_groups(const GroupedProduct& call, const Routes& routes);

}  // namespace axial::detail::kernels::cuda

#pragma once

#include <atomic>
#include <cstddef>

namespace axial::detail::kernels {

/// The most freed memory that the host, and each GPU, keeps for later tensors.
std::atomic<std::size_t>& cache_limit();

}  // namespace axial::detail::kernels

// Memory for packed weights. A model reads all of them for each token, which is faster from huge pages, but most are
// too small to have any of their own. So they share large blocks.
#pragma once

#include "memory.hpp"

namespace axial::detail::kernels::cpu {

/// As `allocate` and `release`.
void* allocate_weight(std::size_t bytes);
void release_weight(void* memory, std::size_t bytes) noexcept;

using WeightMemory = Scratch<std::uint8_t, allocate_weight, release_weight>;

}  // namespace axial::detail::kernels::cpu

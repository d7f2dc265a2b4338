#pragma once

#include "common/overlap.hpp"
#include "memory.hpp"

namespace axial::detail::kernels::cpu {

/// Points `in` at a copy of itself, laid out in the order of `model`, and returns that copy's memory.
Scratch<std::byte> detach(const Domain& domain, Operand& in, const Operand& model);

}  // namespace axial::detail::kernels::cpu

#pragma once

#include "memory.hpp"

namespace axial::detail::kernels::cpu {

/// The first byte that an operand touches, and the one after its last.
std::pair<std::uintptr_t, std::uintptr_t> footprint(const Domain& domain, const Operand& operand);

/// Whether writing `out` could change an element of `in` before it is read.
bool conflicts(const Domain& domain, const Operand& out, const Operand& in);

/// Points `in` at a copy of itself, laid out in the order of `model`, and returns that copy's memory.
Scratch<std::byte> detach(const Domain& domain, Operand& in, const Operand& model);

}  // namespace axial::detail::kernels::cpu

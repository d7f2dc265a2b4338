// Whether operands share memory.
#pragma once

#include <axial/backend/domain.hpp>
#include <utility>

namespace axial::detail::kernels {

bool same_elements(const Domain& domain, const Operand& a, const Operand& b);

/// The first byte that an operand touches, and the one after its last.
std::pair<std::uintptr_t, std::uintptr_t> footprint(const Domain& domain, const Operand& operand);

/// Whether writing `out` could change an element of `in` before it is read.
bool conflicts(const Domain& domain, const Operand& out, const Operand& in);

}  // namespace axial::detail::kernels

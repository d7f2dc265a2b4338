// When to compute padding too. Stepping around it takes longer than that, if the runs between are short.
#pragma once

#include "common/nest.hpp"

namespace axial::detail::kernels::cpu {

/// Whether a kernel that walks the operand with these `strides` is faster over all positions than over the valid ones.
/// The work then still grows only with the number of valid entries and of sequences.
bool is_padding_cheap(const Domain& domain, const std::int64_t* strides);

Domain with_padding(const Domain& domain);

}  // namespace axial::detail::kernels::cpu

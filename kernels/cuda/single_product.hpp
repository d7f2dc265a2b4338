// One matrix product, of operands in any layout.
#pragma once

#include "pack_rows.hpp"

namespace axial::detail::kernels::cuda {

/// `c = finish(a * b)`. Each matrix stays where it lies if it is evenly spaced, and is packed otherwise. If `finish`
/// changes anything, the columns of `c` are adjacent.
void multiply_walked(const WalkedMatrix& c, const WalkedMatrix& a, const WalkedMatrix& b, Finish finish);

}  // namespace axial::detail::kernels::cuda

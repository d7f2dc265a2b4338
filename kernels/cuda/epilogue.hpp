// A product with its bias and activation in one call of cuBLASLt.
#pragma once

#include "thin_products.hpp"

namespace axial::detail::kernels::cuda {

/// Runs the product with as much of `finish` as cuBLASLt has, and takes that out of it. Does nothing and returns false
/// if that is none, or if it has no kernel for these matrices. The columns of the result are adjacent.
bool multiply_with_epilogue(const Gemm& gemm, Finish& finish);

}  // namespace axial::detail::kernels::cuda

// The vector loops of products of integers.
#pragma once

#include "products/matrix.hpp"

namespace axial::detail::kernels::cpu {

/// `c[i] += a[i] * b[i]`, wrapping around. All three have the same type.
using IntegerProduct = void (*)(const Matrices& c, const Matrices& a, const Matrices& b);

/// For elements of 1, 4 or 8 bytes. Their sign changes no bit of the result.
IntegerProduct integer_product_loop(std::int64_t bytes);

}  // namespace axial::detail::kernels::cpu

// Many small products at once, each in one lane of the vectors.
#pragma once

#include "epilogue.hpp"
#include "matrix.hpp"

namespace axial::detail::kernels::cpu {

/// `c[i] = a[i] * b[i]`, on one thread. No size may be 0. A result does not depend on how many others there are.
template <class T>
void multiply_interleaved(const Matrices& c, const Matrices& a, const Matrices& b, const Epilogue<T>& epilogue);

}  // namespace axial::detail::kernels::cpu

// The products that cuBLAS is slow at: those of a few rows, and those of a few very long sums.
#pragma once

#include "blas.hpp"
#include "pack_rows.hpp"

namespace axial::detail::kernels::cuda {

/// `c = a * b`, of `rows` by `depth` by `columns`, none of which is 0. All three panels have data, and no offset.
struct Gemm {
  Type type;
  Panel c, a, b;
  std::int64_t rows, columns, depth;
};

/// Does nothing and returns false unless there are a few rows, and both inputs are aligned along the depth.
bool multiply_few_rows(const Gemm& gemm, const Finish& finish);

bool is_deep(std::int64_t rows, std::int64_t columns, std::int64_t depth);

/// Cuts each sum into parts, and adds in doubles.
void multiply_deep(const Gemm& gemm);

}  // namespace axial::detail::kernels::cuda

// The general product of cuBLAS and cuBLASLt, by its documentation: column-major `c = alpha * op(a) * op(b) + beta *
// c`.
#pragma once

#include <cublas_v2.h>

#include "emulator.hpp"

struct cublasContext {
  int device;
  cudaStream_t stream;
  cublasMath_t mode;
  void* workspace;
};

namespace emulator {

struct Gemm {
  cublasOperation_t a_op, b_op;
  std::int64_t m, n, k;
  std::int64_t a_lead, b_lead, c_lead;
  cudaDataType type;
  int device;
  double alpha = 0;
  double beta = 0;
  /// The epilogue: a bias for each row of `c`, and then a function. Either may be null.
  const void* bias = nullptr;
  double (*activation)(double) = nullptr;

  std::int64_t element_size() const { return type == CUDA_R_64F ? 8 : type == CUDA_R_32F ? 4 : 2; }

  /// Takes the factors and records `count` products. Returns false unless the sums have at least 32 bits.
  bool admit(cublasComputeType_t compute, const void* alpha_at, const void* beta_at, std::int64_t count);

  /// Returns false if a matrix is not within the device's memory.
  bool run(const void* a, const void* b, void* c) const;
};

}  // namespace emulator

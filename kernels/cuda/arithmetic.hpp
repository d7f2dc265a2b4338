// How cuBLAS and cuBLASLt are told of an element type.
#pragma once

#include <cublas_v2.h>

#include <axial/backend/cuda/runtime.hpp>

namespace axial::detail::kernels::cuda {

struct Arithmetic {
  cudaDataType data;
  cublasComputeType_t compute;
  /// The type of the two factors.
  cudaDataType scale;
  const void* one;
  const void* zero;
};

inline Arithmetic arithmetic_of(Type type) {
  static constexpr float floats[] = {1, 0};
  static constexpr double doubles[] = {1, 0};
  if (type == Type::f64) return {CUDA_R_64F, CUBLAS_COMPUTE_64F, CUDA_R_64F, &doubles[0], &doubles[1]};
  const cudaDataType data = type == Type::f32 ? CUDA_R_32F : type == Type::f16 ? CUDA_R_16F : CUDA_R_16BF;
  const bool rounds = type == Type::f32 && preferences().allows_tf32;
  return {data, rounds ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F, CUDA_R_32F, &floats[0], &floats[1]};
}

}  // namespace axial::detail::kernels::cuda

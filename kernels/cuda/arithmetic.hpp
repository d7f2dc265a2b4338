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

// A new float type does not compile until it has a line here.
template <class T>
cudaDataType cuda_type(T zero) = delete;
inline cudaDataType cuda_type(float /*zero*/) { return CUDA_R_32F; }
inline cudaDataType cuda_type(double /*zero*/) { return CUDA_R_64F; }
inline cudaDataType cuda_type(Half /*zero*/) { return CUDA_R_16F; }
inline cudaDataType cuda_type(BFloat16 /*zero*/) { return CUDA_R_16BF; }

inline Arithmetic arithmetic_of(Type type) {
  static constexpr float floats[] = {1, 0};
  static constexpr double doubles[] = {1, 0};
  cudaDataType data{};
  with_float(type, [&](auto zero) { data = cuda_type(zero); });
  if (type == Type::f64) return {data, CUBLAS_COMPUTE_64F, CUDA_R_64F, &doubles[0], &doubles[1]};
  const bool rounds = type == Type::f32 && preferences().allows_tf32;
  return {data, rounds ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F, CUDA_R_32F, &floats[0], &floats[1]};
}

}  // namespace axial::detail::kernels::cuda

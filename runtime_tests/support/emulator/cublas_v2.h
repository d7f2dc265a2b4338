// The part of cuBLAS that Axial uses. It checks its arguments, and multiplies by the definition.
#pragma once
#pragma GCC system_header

#include <cuda_runtime.h>

enum cublasStatus_t {
  CUBLAS_STATUS_SUCCESS,
  CUBLAS_STATUS_INVALID_VALUE,
  CUBLAS_STATUS_NOT_SUPPORTED,
  CUBLAS_STATUS_EXECUTION_FAILED
};
enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T };
enum cudaDataType { CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_64F };
enum cublasComputeType_t { CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_32F_FAST_TF32, CUBLAS_COMPUTE_64F };
enum cublasMath_t { CUBLAS_DEFAULT_MATH, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION };
enum cublasGemmAlgo_t { CUBLAS_GEMM_DEFAULT };

using cublasHandle_t = struct cublasContext*;

const char* cublasGetStatusString(cublasStatus_t status);
cublasStatus_t cublasCreate(cublasHandle_t* handle);
cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* workspace, std::size_t bytes);
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t cublasGemmStridedBatchedEx_64(cublasHandle_t handle, cublasOperation_t a_op, cublasOperation_t b_op,
                                             std::int64_t m, std::int64_t n, std::int64_t k, const void* alpha,
                                             const void* a, cudaDataType a_type, std::int64_t a_lead,
                                             std::int64_t a_stride, const void* b, cudaDataType b_type,
                                             std::int64_t b_lead, std::int64_t b_stride, const void* beta, void* c,
                                             cudaDataType c_type, std::int64_t c_lead, std::int64_t c_stride,
                                             std::int64_t count, cublasComputeType_t compute,
                                             cublasGemmAlgo_t algorithm);
cublasStatus_t cublasGemmBatchedEx_64(cublasHandle_t handle, cublasOperation_t a_op, cublasOperation_t b_op,
                                      std::int64_t m, std::int64_t n, std::int64_t k, const void* alpha,
                                      const void* const* a, cudaDataType a_type, std::int64_t a_lead,
                                      const void* const* b, cudaDataType b_type, std::int64_t b_lead, const void* beta,
                                      void* const* c, cudaDataType c_type, std::int64_t c_lead, std::int64_t count,
                                      cublasComputeType_t compute, cublasGemmAlgo_t algorithm);

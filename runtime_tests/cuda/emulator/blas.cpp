// cuBLAS's general product, by its documentation: column-major `c = alpha * op(a) * op(b) + beta * c`.
#include <cublas_v2.h>

#include <algorithm>
#include <axial/kernels/element.hpp>

#include "emulator.hpp"

struct cublasContext {
  int device;
  cudaStream_t stream;
  cublasMath_t mode;
};

namespace emulator {
namespace {

struct Gemm {
  cublasOperation_t a_op, b_op;
  std::int64_t m, n, k;
  std::int64_t a_lead, b_lead, c_lead;
  cudaDataType type;
  int device;
  double alpha = 0;
  double beta = 0;

  std::int64_t element_size() const { return type == CUDA_R_64F ? 8 : type == CUDA_R_32F ? 4 : 2; }

  bool is_on_device(const void* matrix, cublasOperation_t op, std::int64_t rows, std::int64_t columns,
                    std::int64_t lead) const {
    if (op == CUBLAS_OP_T) std::swap(rows, columns);
    return lead >= rows &&
           device_of(matrix, static_cast<std::size_t>(((columns - 1) * lead + rows) * element_size())) == device;
  }

  template <class T>
  void multiply(const T* a, const T* b, T* c) const {
    for (std::int64_t j = 0; j < n; ++j) {
      for (std::int64_t i = 0; i < m; ++i) {
        double sum = 0;
        for (std::int64_t l = 0; l < k; ++l) {
          sum += static_cast<double>(a[a_op == CUBLAS_OP_N ? i + l * a_lead : l + i * a_lead]) *
                 static_cast<double>(b[b_op == CUBLAS_OP_N ? l + j * b_lead : j + l * b_lead]);
        }
        T& result = c[i + j * c_lead];
        result = static_cast<T>(alpha * sum + (beta == 0 ? 0 : beta * result));
      }
    }
  }

  bool run(const void* a, const void* b, void* c) const {
    if (!is_on_device(a, a_op, m, k, a_lead) || !is_on_device(b, b_op, k, n, b_lead) ||
        !is_on_device(c, CUBLAS_OP_N, m, n, c_lead))
      return false;
    const auto as = [&](auto zero) {
      using T = decltype(zero);
      multiply(static_cast<const T*>(a), static_cast<const T*>(b), static_cast<T*>(c));
    };
    if (type == CUDA_R_16F) as(axial::Half());
    if (type == CUDA_R_16BF) as(axial::BFloat16());
    if (type == CUDA_R_32F) as(0.0F);
    if (type == CUDA_R_64F) as(0.0);
    return true;
  }
};

/// Checks what both forms share, and queues `run(gemm, i)` for each product. Sums must have at least 32 bits.
template <class Run>
cublasStatus_t submit(cublasHandle_t handle, Gemm gemm, const void* alpha, const void* beta, bool same_types,
                      cublasComputeType_t compute, std::int64_t count, Run run) {
  const Call call;
  if (call.must_fail()) return CUBLAS_STATUS_EXECUTION_FAILED;
  const bool doubles = gemm.type == CUDA_R_64F;
  if (std::min({gemm.m, gemm.n, gemm.k, count}) < 1 || count > 65535 || !same_types ||
      handle->device != current_device() || compute != (doubles ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F) ||
      handle->mode != CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  gemm.alpha = doubles ? *static_cast<const double*>(alpha) : *static_cast<const float*>(alpha);
  gemm.beta = doubles ? *static_cast<const double*>(beta) : *static_cast<const float*>(beta);
  ++record().products;
  record().multiplications += gemm.m * gemm.n * gemm.k * count;
  const cudaError_t status = enqueue(handle->stream, [=] {
    bool good = true;
    for (std::int64_t i = 0; i < count; ++i) good = good && run(gemm, i);
    return good;
  });
  return status == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

cublasStatus_t outcome() { return Call().must_fail() ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS; }

}  // namespace
}  // namespace emulator

using namespace emulator;

const char* cublasGetStatusString(cublasStatus_t /*status*/) { return "the emulator refused"; }

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  const cublasStatus_t status = outcome();
  if (status == CUBLAS_STATUS_SUCCESS) *handle = new cublasContext{current_device(), nullptr, CUBLAS_DEFAULT_MATH};
  return status;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  delete handle;
  return outcome();
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  handle->mode = mode;
  return outcome();
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return outcome();
}

cublasStatus_t cublasGemmStridedBatchedEx_64(cublasHandle_t handle, cublasOperation_t a_op, cublasOperation_t b_op,
                                             std::int64_t m, std::int64_t n, std::int64_t k, const void* alpha,
                                             const void* a, cudaDataType a_type, std::int64_t a_lead,
                                             std::int64_t a_stride, const void* b, cudaDataType b_type,
                                             std::int64_t b_lead, std::int64_t b_stride, const void* beta, void* c,
                                             cudaDataType c_type, std::int64_t c_lead, std::int64_t c_stride,
                                             std::int64_t count, cublasComputeType_t compute,
                                             cublasGemmAlgo_t /*algorithm*/) {
  if (std::min(a_stride, b_stride) < 0 || (count > 1 && c_stride < 1)) return CUBLAS_STATUS_INVALID_VALUE;
  return submit(handle, {a_op, b_op, m, n, k, a_lead, b_lead, c_lead, c_type, handle->device}, alpha, beta,
                a_type == c_type && b_type == c_type, compute, count, [=](const Gemm& gemm, std::int64_t i) {
                  const std::int64_t step = i * gemm.element_size();
                  return gemm.run(static_cast<const char*>(a) + step * a_stride,
                                  static_cast<const char*>(b) + step * b_stride,
                                  static_cast<char*>(c) + step * c_stride);
                });
}

cublasStatus_t cublasGemmBatchedEx_64(cublasHandle_t handle, cublasOperation_t a_op, cublasOperation_t b_op,
                                      std::int64_t m, std::int64_t n, std::int64_t k, const void* alpha,
                                      const void* const* a, cudaDataType a_type, std::int64_t a_lead,
                                      const void* const* b, cudaDataType b_type, std::int64_t b_lead, const void* beta,
                                      void* const* c, cudaDataType c_type, std::int64_t c_lead, std::int64_t count,
                                      cublasComputeType_t compute, cublasGemmAlgo_t /*algorithm*/) {
  return submit(handle, {a_op, b_op, m, n, k, a_lead, b_lead, c_lead, c_type, handle->device}, alpha, beta,
                a_type == c_type && b_type == c_type, compute, count, [=](const Gemm& gemm, std::int64_t i) {
                  const auto is_good = [&](const void* const* entry) {
                    return device_of(entry) == gemm.device && reinterpret_cast<std::uintptr_t>(*entry) % 16 == 0;
                  };
                  return is_good(a + i) && is_good(b + i) && is_good(c + i) && gemm.run(a[i], b[i], c[i]);
                });
}

// cuBLAS's batched products.
#include <algorithm>

#include "gemm.hpp"

namespace emulator {
namespace {

/// Checks what both forms share, and queues `run(gemm, i)` for each product. Sums must have at least 32 bits.
template <class Run>
cublasStatus_t submit(cublasHandle_t handle, Gemm gemm, const void* alpha, const void* beta, bool same_types,
                      cublasComputeType_t compute, std::int64_t count, Run run) {
  const Call call;
  if (call.must_fail()) return CUBLAS_STATUS_EXECUTION_FAILED;
  if (count < 1 || count > 65535 || !same_types || handle->device != current_device() ||
      handle->mode != CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION || !gemm.admit(compute, alpha, beta, count) ||
      (is_capturing(handle->stream) && !handle->workspace)) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  const cudaError_t status = enqueue(
      handle->stream,
      [=] {
        bool good = true;
        for (std::int64_t i = 0; i < count; ++i) good = good && run(gemm, i);
        return good;
      },
      &Record::products);
  return status == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

cublasStatus_t outcome() { return Call().must_fail() ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS; }

}  // namespace
}  // namespace emulator

using namespace emulator;

const char* cublasGetStatusString(cublasStatus_t /*status*/) { return "the emulator refused"; }

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  const Call call;
  if (call.must_fail() || spoils_capture()) return CUBLAS_STATUS_EXECUTION_FAILED;
  ++record().handles;
  *handle = new cublasContext{current_device(), nullptr, CUBLAS_DEFAULT_MATH, nullptr};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* workspace, std::size_t bytes) {
  const Call call;
  if (call.must_fail() || device_of(workspace, bytes) != handle->device) return CUBLAS_STATUS_INVALID_VALUE;
  handle->workspace = workspace;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  handle->mode = mode;
  return outcome();
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  handle->workspace = nullptr;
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

// cuBLASLt's product with an epilogue. It holds the caller to the alignments and the workspace that it promised.
#include <cublasLt.h>

#include <algorithm>
#include <cstring>

#include "gemm.hpp"

namespace {

using namespace emulator;

template <class Field>
cublasStatus_t take(Field& field, const void* value, std::size_t bytes) {
  if (Call().must_fail() || bytes != sizeof(Field)) return CUBLAS_STATUS_INVALID_VALUE;
  std::memcpy(&field, value, bytes);
  return CUBLAS_STATUS_SUCCESS;
}

template <class Struct>
cublasStatus_t initialize(Struct* target, const Struct& value) {
  return take(*target, &value, sizeof value);
}

double relu(double x) { return std::max(x, 0.0); }
double gelu(double x) { return x / 2 * (1 + std::tanh(0.7978845608028654 * (x + 0.044715 * x * x * x))); }

}  // namespace

cublasStatus_t cublasLtMatrixLayoutInit(cublasLtMatrixLayout_t layout, cudaDataType type, std::uint64_t rows,
                                        std::uint64_t columns, std::int64_t lead) {
  return initialize(layout, {type, static_cast<std::int64_t>(rows), static_cast<std::int64_t>(columns), lead});
}

cublasStatus_t cublasLtMatmulDescInit(cublasLtMatmulDesc_t form, cublasComputeType_t compute, cudaDataType scale) {
  return initialize(form, {compute, scale, CUBLAS_OP_N, CUBLAS_OP_N, CUBLASLT_EPILOGUE_DEFAULT, nullptr});
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t form, cublasLtMatmulDescAttributes_t attribute,
                                              const void* value, std::size_t bytes) {
  if (attribute == CUBLASLT_MATMUL_DESC_BIAS_POINTER) return take(form->bias, value, bytes);
  if (attribute == CUBLASLT_MATMUL_DESC_EPILOGUE) return take(form->epilogue, value, bytes);
  return take(attribute == CUBLASLT_MATMUL_DESC_TRANSA ? form->a_op : form->b_op, value, bytes);
}

cublasStatus_t cublasLtMatmulPreferenceInit(cublasLtMatmulPreference_t wishes) {
  return initialize(wishes, {{256, 256, 256, 256}, 0, CUBLASLT_REDUCTION_SCHEME_MASK});
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t wishes,
                                                    cublasLtMatmulPreferenceAttributes_t attribute, const void* value,
                                                    std::size_t bytes) {
  if (attribute == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES) return take(wishes->workspace, value, bytes);
  if (attribute == CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK) return take(wishes->reductions, value, bytes);
  return take(wishes->alignments[attribute], value, bytes);
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t /*handle*/, cublasLtMatmulDesc_t /*form*/,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t /*b*/,
                                              cublasLtMatrixLayout_t /*c*/, cublasLtMatrixLayout_t /*d*/,
                                              cublasLtMatmulPreference_t wishes, int /*wanted*/,
                                              cublasLtMatmulHeuristicResult_t* choices, int* found) {
  const Call call;
  if (call.must_fail()) return CUBLAS_STATUS_EXECUTION_FAILED;
  *found = settings().lacks_library_kernels ? 0 : 1;
  if (*found == 0) return CUBLAS_STATUS_NOT_SUPPORTED;
  // Some kernels need a workspace.
  choices->algo = *wishes;
  choices->workspaceSize = choices->algo.workspace = std::min<std::uint64_t>(wishes->workspace, a->rows % 3 * 512);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t form, const void* alpha, const void* a,
                              cublasLtMatrixLayout_t a_layout, const void* b, cublasLtMatrixLayout_t b_layout,
                              const void* beta, const void* c, cublasLtMatrixLayout_t c_layout, void* d,
                              cublasLtMatrixLayout_t d_layout, const cublasLtMatmulAlgo_t* algorithm, void* workspace,
                              std::size_t workspace_bytes, cudaStream_t stream) {
  const Call call;
  if (call.must_fail()) return CUBLAS_STATUS_EXECUTION_FAILED;
  const auto sizes_of = [](cublasLtMatrixLayout_t layout, cublasOperation_t op) {
    return op == CUBLAS_OP_N ? std::pair(layout->rows, layout->columns) : std::pair(layout->columns, layout->rows);
  };
  const auto [m, k] = sizes_of(a_layout, form->a_op);
  Gemm gemm{form->a_op,
            form->b_op,
            m,
            d_layout->columns,
            k,
            a_layout->lead,
            b_layout->lead,
            d_layout->lead,
            d_layout->type,
            reinterpret_cast<cublasHandle_t>(handle)->device};
  const bool has_bias = (form->epilogue & CUBLASLT_EPILOGUE_BIAS) != 0;
  gemm.bias = has_bias ? form->bias : nullptr;
  gemm.activation = (form->epilogue & CUBLASLT_EPILOGUE_RELU) != 0   ? relu
                    : (form->epilogue & CUBLASLT_EPILOGUE_GELU) != 0 ? gelu
                                                                     : nullptr;
  bool good = gemm.device == current_device() && sizes_of(b_layout, form->b_op) == std::pair(k, gemm.n) &&
              d_layout->rows == m && c == d && c_layout == d_layout && has_bias == (gemm.bias != nullptr) &&
              form->scale == (gemm.type == CUDA_R_64F ? CUDA_R_64F : CUDA_R_32F) &&
              algorithm->reductions == CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE &&
              workspace_bytes >= algorithm->workspace &&
              (workspace_bytes == 0 || device_of(workspace, workspace_bytes) == gemm.device);
  const std::uint32_t* alignment = algorithm->alignments;
  for (const auto& [data, layout] : {std::pair(a, a_layout), {b, b_layout}, {c, c_layout}, {d, d_layout}}) {
    good = good && layout->type == gemm.type &&
           (reinterpret_cast<std::uintptr_t>(data) | static_cast<std::uintptr_t>(layout->lead * gemm.element_size())) %
                   *alignment++ ==
               0;
  }
  if (!good || !gemm.admit(form->compute, alpha, beta, 1)) return CUBLAS_STATUS_INVALID_VALUE;
  const cudaError_t status = enqueue(
      stream, [=] { return gemm.run(a, b, d); }, &Record::products);
  return status == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

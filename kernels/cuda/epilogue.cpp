#include "epilogue.hpp"

#include <cublasLt.h>

#include <algorithm>

#include "arithmetic.hpp"
#include "handles.hpp"

namespace axial::detail::kernels::cuda {
namespace {

/// What NVIDIA recommends for Hopper. A call takes only as much as its kernel needs.
constexpr std::uint64_t most_workspace = std::uint64_t{32} << 20;

/// Whether cuBLASLt's formula is ours. Its GELU is the tanh form, of no stated accuracy, so it serves only 16 bits.
bool is_built_in(Activation activation, Type type) {
  return activation == Activation::relu || (activation == Activation::gelu_tanh && is_short_float(type));
}

cublasLtEpilogue_t epilogue_of(const Finish& finish) {
  if (finish.activation == Activation::relu) return finish.bias ? CUBLASLT_EPILOGUE_RELU_BIAS : CUBLASLT_EPILOGUE_RELU;
  if (finish.activation == Activation::gelu_tanh)
    return finish.bias ? CUBLASLT_EPILOGUE_GELU_BIAS : CUBLASLT_EPILOGUE_GELU;
  return CUBLASLT_EPILOGUE_BIAS;
}

/// A matrix in cuBLASLt's column-major terms.
struct LtMatrix {
  LtMatrix(const Panel& panel, std::int64_t rows, std::int64_t columns, Type type)
      : lead(lead_of(panel, rows, columns)) {
    if (lead == 0) {
      operation = CUBLAS_OP_T;
      std::swap(rows, columns);
      lead = lead_of(panel.transposed(), rows, columns);
    }
    check_blas(cublasLtMatrixLayoutInit(&layout, arithmetic_of(type).data, static_cast<std::uint64_t>(rows),
                                        static_cast<std::uint64_t>(columns), lead),
               "cublasLtMatrixLayoutInit");
    const std::uintptr_t bits =
        reinterpret_cast<std::uintptr_t>(panel.data) | static_cast<std::uintptr_t>(lead * size_of(type)) | 256;
    alignment = static_cast<std::uint32_t>(bits & (~bits + 1));
  }

  std::int64_t lead;
  cublasOperation_t operation = CUBLAS_OP_N;
  std::uint32_t alignment;
  cublasLtMatrixLayoutOpaque_t layout;
};

template <class Value>
void set(cublasLtMatmulDescOpaque_t& form, cublasLtMatmulDescAttributes_t attribute, Value value) {
  check_blas(cublasLtMatmulDescSetAttribute(&form, attribute, &value, sizeof value), "cublasLtMatmulDescSetAttribute");
}

template <class Value>
void set(cublasLtMatmulPreferenceOpaque_t& wishes, cublasLtMatmulPreferenceAttributes_t attribute, Value value) {
  check_blas(cublasLtMatmulPreferenceSetAttribute(&wishes, attribute, &value, sizeof value),
             "cublasLtMatmulPreferenceSetAttribute");
}

}  // namespace

bool multiply_with_epilogue(const Gemm& gemm, Finish& finish) {
  const Finish taken{finish.bias, is_built_in(finish.activation, gemm.type) ? finish.activation : Activation::none};
  if (!taken.changes() || is_deep(gemm.rows, gemm.columns, gemm.depth)) return false;
  // The bias goes down a column, so this is the transposed product.
  LtMatrix a(gemm.b.transposed(), gemm.columns, gemm.depth, gemm.type);
  LtMatrix b(gemm.a.transposed(), gemm.depth, gemm.rows, gemm.type);
  LtMatrix c(gemm.c.transposed(), gemm.columns, gemm.rows, gemm.type);
  if (std::max({gemm.rows, gemm.columns, a.lead, b.lead, c.lead}) > INT32_MAX) return false;

  const Arithmetic is = arithmetic_of(gemm.type);
  cublasLtMatmulDescOpaque_t form;
  check_blas(cublasLtMatmulDescInit(&form, is.compute, is.scale), "cublasLtMatmulDescInit");
  set(form, CUBLASLT_MATMUL_DESC_TRANSA, a.operation);
  set(form, CUBLASLT_MATMUL_DESC_TRANSB, b.operation);
  set(form, CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue_of(taken));
  if (taken.bias) set(form, CUBLASLT_MATMUL_DESC_BIAS_POINTER, taken.bias);

  cublasLtMatmulPreferenceOpaque_t wishes;
  check_blas(cublasLtMatmulPreferenceInit(&wishes), "cublasLtMatmulPreferenceInit");
  set(wishes, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, most_workspace);
  // The other schemes add the parts of a sum in the type of the result.
  set(wishes, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, std::uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
  set(wishes, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, a.alignment);
  set(wishes, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, b.alignment);
  set(wishes, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, c.alignment);
  set(wishes, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, c.alignment);

  // cuBLASLt remembers its choices, so asking again takes a microsecond.
  const Borrowed<cublasHandle_t> blas(make_blas_handle);
  auto* const handle = reinterpret_cast<cublasLtHandle_t>(blas.get());
  cublasLtMatmulHeuristicResult_t choice{};
  int found = 0;
  const cublasStatus_t status = cublasLtMatmulAlgoGetHeuristic(handle, &form, &a.layout, &b.layout, &c.layout,
                                                               &c.layout, &wishes, 1, &choice, &found);
  if (status == CUBLAS_STATUS_NOT_SUPPORTED) return false;
  check_blas(status, "cublasLtMatmulAlgoGetHeuristic");
  if (found == 0) return false;
  const Buffer workspace = choice.workspaceSize > 0 ? Buffer(choice.workspaceSize) : Buffer();
  check_blas(cublasLtMatmul(handle, &form, is.one, gemm.b.data, &a.layout, gemm.a.data, &b.layout, is.zero, gemm.c.data,
                            &c.layout, gemm.c.data, &c.layout, &choice.algo, workspace.data(), choice.workspaceSize,
                            target().stream),
             "cublasLtMatmul");
  finish = {nullptr, taken.activation == Activation::none ? finish.activation : Activation::none};
  return true;
}

}  // namespace axial::detail::kernels::cuda

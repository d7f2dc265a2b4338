#include "gemm.hpp"

#include <algorithm>
#include <axial/element/table.hpp>
#include <vector>

namespace emulator {
namespace {

bool is_on_device(const Gemm& gemm, const void* matrix, cublasOperation_t op, std::int64_t rows, std::int64_t columns,
                  std::int64_t lead) {
  if (op == CUBLAS_OP_T) std::swap(rows, columns);
  return lead >= rows &&
         device_of(matrix, static_cast<std::size_t>(((columns - 1) * lead + rows) * gemm.element_size())) ==
             gemm.device;
}

/// `count` lines of `depth` doubles each, one after another.
template <class T>
std::vector<double> lines_of(const T* data, std::int64_t count, std::int64_t depth, std::int64_t lead,
                             bool is_depth_inner) {
  std::vector<double> lines(static_cast<std::size_t>(count * depth));
  double* next = lines.data();
  for (std::int64_t i = 0; i < count; ++i) {
    for (std::int64_t l = 0; l < depth; ++l)
      *next++ = static_cast<double>(data[is_depth_inner ? l + i * lead : i + l * lead]);
  }
  return lines;
}

/// Whole models spend most of their time here, and it reads only the copies that `lines_of` made.
__attribute__((no_sanitize("address", "undefined"))) double sum_of_products(const double* a, const double* b,
                                                                            std::int64_t count) {
  double sums[8] = {};
  std::int64_t l = 0;
  for (; l + 8 <= count; l += 8) {
    for (int i = 0; i < 8; ++i) sums[i] += a[l + i] * b[l + i];
  }
  for (; l < count; ++l) sums[0] += a[l] * b[l];
  return sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7];
}

template <class T>
void multiply(const Gemm& is, const T* a, const T* b, T* c) {
  const std::vector<double> rows = lines_of(a, is.m, is.k, is.a_lead, is.a_op == CUBLAS_OP_T);
  const std::vector<double> columns = lines_of(b, is.n, is.k, is.b_lead, is.b_op == CUBLAS_OP_N);
  for (std::int64_t j = 0; j < is.n; ++j) {
    for (std::int64_t i = 0; i < is.m; ++i) {
      T& result = c[i + j * is.c_lead];
      const double sum = is.alpha * sum_of_products(rows.data() + i * is.k, columns.data() + j * is.k, is.k) +
                         (is.beta == 0 ? 0 : is.beta * result) + (is.bias ? static_cast<const T*>(is.bias)[i] : T{});
      result = static_cast<T>(is.activation ? is.activation(sum) : sum);
    }
  }
}

}  // namespace

bool Gemm::admit(cublasComputeType_t compute, const void* alpha_at, const void* beta_at, std::int64_t count) {
  const bool doubles = type == CUDA_R_64F;
  const bool rounds = type == CUDA_R_32F && compute == CUBLAS_COMPUTE_32F_FAST_TF32;
  if (std::min({m, n, k}) < 1 || (!rounds && compute != (doubles ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F)))
    return false;
  alpha = doubles ? *static_cast<const double*>(alpha_at) : *static_cast<const float*>(alpha_at);
  beta = doubles ? *static_cast<const double*>(beta_at) : *static_cast<const float*>(beta_at);
  record().multiplications += m * n * k * count;
  record().rounded += rounds ? 1 : 0;
  return true;
}

bool Gemm::run(const void* a, const void* b, void* c) const {
  if (!is_on_device(*this, a, a_op, m, k, a_lead) || !is_on_device(*this, b, b_op, k, n, b_lead) ||
      !is_on_device(*this, c, CUBLAS_OP_N, m, n, c_lead) || (bias && !is_on_device(*this, bias, CUBLAS_OP_N, m, 1, m)))
    return false;
  const auto as = [&](auto zero) {
    using T = decltype(zero);
    multiply(*this, static_cast<const T*>(a), static_cast<const T*>(b), static_cast<T*>(c));
  };
  if (type == CUDA_R_16F) as(axial::Half());
  if (type == CUDA_R_16BF) as(axial::BFloat16());
  if (type == CUDA_R_32F) as(0.0F);
  if (type == CUDA_R_64F) as(0.0);
  return true;
}

}  // namespace emulator
